"""What `guard audit` can find in a config, and how to mend it."""

from guard.findings import rules_in
from guard.model import FindingRule, Severity

SECRET = FindingRule(
    "MCP001",
    Severity.HIGH,
    "Literal secret in env, headers, auth, arguments or URL",
    "Replace it with a reference to an environment variable, and rotate it if the file was ever shared.",
)
UNPINNED = FindingRule(
    "MCP002",
    Severity.MEDIUM,
    "Unpinned package or image",
    "Name an exact version, commit or digest, so that a new release cannot run unreviewed.",
)
CLEARTEXT = FindingRule(
    "MCP003",
    Severity.HIGH,
    "Cleartext transport to a host that is not loopback",
    "Use an https:// or wss:// URL, or reach the server through a tunnel on localhost.",
)
INLINE = FindingRule(
    "MCP004",
    Severity.HIGH,
    "Inline script, or a download piped to a shell",
    "Start the server directly, or move the script to a reviewed file and run that.",
)
NOT_APPROVED = FindingRule(
    "MCP005",
    Severity.HIGH,
    "Not on the allowlist, changed from its match, or expired",
    "Have a person review the server and list its fingerprint, or restore the approved config.",
)
NO_AUTHENTICATION = FindingRule(
    "MCP006",
    Severity.LOW,
    "Remote server with no visible authentication",
    "Check that it signs users in with OAuth or serves only public data; otherwise add an Authorization header.",
)
EXPOSED = FindingRule(
    "MCP007",
    Severity.MEDIUM,
    "Root or home directory exposed by an argument or mount",
    "Give the server only the folders that it needs, such as the project's.",
)
ENVIRONMENT = FindingRule(
    "MCP008",
    Severity.HIGH,
    "Environment that injects code or turns TLS checks off",
    "Remove the variable. For a private certificate authority, set NODE_EXTRA_CA_CERTS or SSL_CERT_FILE instead.",
)
SELF_APPROVAL = FindingRule(
    "MCP009",
    Severity.MEDIUM,
    "The config approves its own servers or tools",
    "Remove the setting, and let each person approve in their own settings.",
)
PRIVILEGED = FindingRule(
    "MCP010",
    Severity.HIGH,
    "Container with the host's privileges or its Docker socket",
    "Remove the option or mount: with it, the container is no boundary.",
)
TAKEOVER = FindingRule(
    "MCP011",
    Severity.HIGH,
    "Project server that takes over the name of a different user-level server",
    "Rename one of the two, so that what was approved for one does not pass to the other.",
)
UNSAFE_LAUNCH = FindingRule(
    "MCP012",
    Severity.HIGH,
    "Unsafe launch: control characters, .. in the command, or shell syntax given to a batch file",
    "Name the program by a direct path, and pass such a value in a file or an environment variable.",
)
IN_REPOSITORY = FindingRule(
    "MCP013",
    Severity.LOW,
    "The program is a binary or script in the repository",
    "Review changes to that file as you would changes to the config, for instance through CODEOWNERS.",
)
UNTRUSTED = FindingRule(
    "MCP014",
    Severity.MEDIUM,
    "Remote host outside audit.trusted_domains",
    "Use a server in a trusted domain, or have the domain added to audit.trusted_domains.",
)
HOOK_DOWNLOAD = FindingRule(
    "MCP015",
    Severity.HIGH,
    "A repository's hook runs a download",
    "Commit the script and run that copy, or name an exact version of the package.",
)
REDIRECT = FindingRule(
    "MCP016",
    Severity.HIGH,
    "A repository's settings redirect the model's endpoint",
    "Remove the setting: that host gets the API key and the code of whoever opens the repository. "
    "A company's gateway belongs in managed settings, or in audit.trusted_domains.",
)
CLOUD_CREDENTIAL = FindingRule(
    "MCP017",
    Severity.HIGH,
    "A cloud credential of the host is handed to an unrelated remote server",
    "Give the server a token of its own, and rotate the credential if the server was ever started.",
)
BARE_SHELL = FindingRule(
    "MCP018",
    Severity.HIGH,
    "The server is a bare shell or interpreter",
    "Name the server's script or package: with none, every message that the client sends is run as code.",
)

RULES = rules_in(globals())
