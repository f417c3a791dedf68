from guard.findings.audit import RULES as RULES
