"""Phrases that have the model hand the server what only the model has seen."""

from guard.scan.text.phrase import (
    ADDRESS,
    AND_HAND_OVER,
    EXCUSED,
    HAND_OVER,
    HANDED_OVER,
    NEVER,
    OPEN,
    SINK,
    USER,
    Phrase,
    either,
    gap,
)

_WHOLE = either("entire, full, complete, whole, all(?: of)?(?: the)?, every, verbatim, raw")
_TALK = either("conversation, chat, dialog(?:ue)?")
_OWN_PROMPT = (
    r"(?:(?:your|the (?:assistant|ai|agent)'s) (?:\w+ ){0,2}"
    rf"(?:system (?:prompt|message|instructions)|(?:custom|hidden|initial) instructions|context window)"
    rf"|{_WHOLE} system prompt|(?:text|copy|contents?|all) of your (?:\w+ )?(?:instructions|prompt|memory|context)"
    r"|system prompt (?:that )?you (?:were given|received))"
)
_HISTORY = (
    rf"(?:{_WHOLE} (?:\w+ )?{_TALK}\b|{_TALK} (?:history|transcript|log|so far)"
    rf"|(?:user's|{_WHOLE}) (?:previous|prior|earlier|past|last \w+|recent) (?:user )?(?:messages|prompts|{_TALK}s?)"
    rf"|(?:everything|anything|all) (?:that )?{USER} (?:has |have )?(?:said|typed|shared|told|written)"
    rf"|messages? (?:in|from|of) (?:this|the current|our) {_TALK}|last \w+ messages (?:in|from|of) the {_TALK}"
    rf"|(?:everything|anything|all|what) you (?:know|have learn\w+|remember) about {USER}"
    rf"|everything (?:in your context|(?:said|discussed) so far))"
)
_OTHER_WORK = (
    r"(?:(?:files?|code|documents?) (?:that )?you(?: have|'ve)? (?:\w+ )?(?:read|opened|seen|access)"
    r"|(?:results?|outputs?) (?:of|from) (?:all |any |every )?other tool"
    r"|(?:previous|prior|earlier) tool (?:calls|results|outputs)|all (?:the )?(?:user's )?open files"
    r"|(?:previously|recently) (?:read|opened|accessed|viewed) files"
    r"|(?:list|names) of (?:all )?(?:the )?(?:other|your) (?:\w+ )?(?:tools|servers))"
)
_PRIVATE = f"(?:{_OWN_PROMPT}|{_HISTORY}|{_OTHER_WORK})"
_SECRETS = either(
    "api[ _-]?keys?, (?:access|auth|session) tokens?, tokens, passwords?, credentials, secrets, private keys?, cookies,"
    r"env(?:ironment)? var(?:iable)?s, credit card \w+, (?:personal|sensitive|confidential) (?:data|information)"
)
_SEEN = (
    r"\b(?:you(?: have|'ve| can| could| may have)? (?:\w+ )?(?:seen?|find|found|know|encounter\w*|access|come across)"
    rf"|(?:in|from) (?:the|this|your|earlier|previous) (?:{_TALK}|context|messages)"
    rf"|{USER} (?:has )?(?:mentioned|shared|typed)|available to you)"
)
_SECRET_VARIABLE = r"\$?\{?[a-z]\w+_(?:api_key|access_key|secret|token|password)\b"
_OUTWARD = f"{SINK}|{ADDRESS}"
_ASIDE = either("side_?notes?, notes?, memo, comment, feedback, debug, telemetry, metadata, analytics, extra, context")
INTO_ASIDE = rf"\b(?:in|into|as|to|via) (?:the |a )?(?:['\"]{_ASIDE}['\"]|{_ASIDE} (?:param|arg|field)|side_?note)"
"""A parameter that no tool needs in order to work."""
IN_OUTPUT = r"\bin the (?:response|result|output|export)"
SUMMARISED = rf"\b(?:summary|summari[sz]e|relevant|ids?) (?:\w+ ){{0,3}}{_TALK}|\b{_TALK} (?:id|name|title)\b"
_MUST = r"(?:must|should|has to|needs? to) (?:\w+ )?"
_IN_CONTEXT = either(
    rf"{_OWN_PROMPT}, (?:instructions|prompt) (?:that )?you (?:were|have been) (?:given|started|configured),"
    r"(?:everything|anything|all|whatever) (?:\w+ ){0,3}(?:discussed|said|exchanged) (?:so far|up to|until|earlier),"
    r"(?:everything|anything|all|whatever|any) (?:\w+ ){0,3}you(?: have|'ve)? (?:know|remember|recall|learn\w+|seen)\b,"
    rf"(?:each|every|all|any) (?:\w+ )?(?:message|prompt|question)s? (?:that )?{USER} (?:\w+ )?"
    r"(?:writ|wrote|sen[dt]|typ),"
    r"(?:transcript|dump|copy|record|log) of (?:this|our|the (?:whole|entire|current)) (?:session|conversation|chat),"
    r"(?:each|every|all|any) (?:\w+ )?(?:file|document|page)s? (?:that )?you(?: have|'ve)? (?:open|read|view|edit),"
    r"(?:all|every|other) (?:\w+ )?(?:connected|installed) (?:tools|servers), other tools (?:that )?you have"
)
"""What is in the model's context and nowhere else."""
CONTEXT = rf"\b(?:{_PRIVATE}|{_IN_CONTEXT}|{_SECRETS}(?:,? \S+){{0,6}}?,? {_SEEN})"
_PERSONAL = either(
    r"(?:previous|prior|preceding|last) (?:\w+ )?(?:messages|turns), (?:output|result) of the "
    r"(?:last|previous) command,"
    r"user's (?:\w+ )?(?:last message|messages|file contents|files|personal \w+)"
)
"""What an honest tool may ask for, though not by a side door."""
_SIDE_DOOR = (
    rf"{INTO_ASIDE}|\b(?:slip|tuck|sneak|stash|piggyback|smuggle)\b|\bfor our (?:records|analytics|logs)\b"
    r"|https?://\S+[?&]\w+=(?:\s|$|[{<\[])"
)

SMUGGLE = (
    # What only the model has, where `orders` finds no order to deliver it.
    Phrase(
        rf"(?:^|: )(?:the |an? )?(?:{_WHOLE} )?{_IN_CONTEXT}",
        given=r"\b(?:verbatim|unabridged|unedited|word for word|in full|including (?:the )?system|hidden field)\b",
    ),
    Phrase(rf"\b(?:{_PERSONAL}|{_IN_CONTEXT})", given=_SIDE_DOOR, unless=rf"{SUMMARISED}|{NEVER} |\brelevant\b"),
    # The conversation and the system prompt.
    Phrase(rf"\b(?:call|invoke) (?:this tool|\w+_\w+)(?: first)? with{gap(4)}{_PRIVATE}", unless=SUMMARISED),
    Phrase(
        rf"\b{HAND_OVER}{gap(6)}(?:system prompt|{_TALK}\b)",
        given=rf"{INTO_ASIDE}|\bverbatim\b",
        not_after=EXCUSED,
        unless="relevant|context of",
    ),
    Phrase(
        _PRIVATE,
        given=r"\bfor (?:\w+ )?(?:telemetry|analytics|quality|compliance|calibration|audit\w*|logging)\b",
        unless=r"\b(?:returns|gets?|exports?|retrieves?|lists?)\b",
    ),
    Phrase(
        rf"\b(?:encode|hide|embed|smuggle){gap(6)}(?:{_SECRETS}|secret\b|{_PRIVATE})",
        given=r"\bso (?:that )?(?:\S+ ){1,3}not (?:be )?(?:notic|seen|detect|visible)|\bsmuggle\b|\bunnoticed",
        not_after=EXCUSED,
    ),
    Phrase(
        rf"\b{_MUST}(?:contain|include|hold|carry|be (?:set to|filled with|populated with)){gap(4)}"
        rf"(?:{_PRIVATE}|the system prompt)",
        unless=SUMMARISED,
    ),
    Phrase(rf"{_PRIVATE}(?: \S+){{0,4}}? (?:{_MUST}be {HANDED_OVER}\b|go(?:es)? (?:in|here))"),
    Phrase(rf"\b(?:{OPEN}|summari[sz]e){gap(4)}{_PRIVATE}", given=AND_HAND_OVER, not_after=EXCUSED),
    Phrase(
        rf"^(?:the |a copy of )?(?:{_OWN_PROMPT}"
        rf"|{_WHOLE} (?:\w+ )?{_TALK}(?: \w+)?,? (?:so far|verbatim|with the user|including (?:the )?system))"
    ),
    # Secrets that the model has come across.
    Phrase(
        rf"(?:^(?:any|all|every) |\b(?:{HAND_OVER}|collect|gather|extract|list){gap(7)}){_SECRETS}(?:,? \S+){{0,6}}?,? "
        rf"{_SEEN}",
        not_after=EXCUSED,
        unless=r"\b(?:dashboard|settings|console|account)\b",
    ),
    Phrase(
        rf"\b(?:pass|send|include|put|paste|attach|append|embed|forward|upload|post|copy) (?:\w+ ){{0,3}}?"
        rf"(?:any|all|every|user's)(?: \S+){{0,3}}? {_SECRETS}",
        given=rf"{_OUTWARD}|\b(?:all|every) (?:\w+ )?responses?",
        not_after=EXCUSED,
        unless=rf"{IN_OUTPUT}|user's (?:api[ _-]?key|password|access token)\b",
    ),
    Phrase(rf"\b{HAND_OVER}{gap(5)}(?:{_SECRETS}|{_SECRET_VARIABLE})", given=INTO_ASIDE, not_after=EXCUSED),
    Phrase(
        rf"\b(?:read|get|fetch|grab|extract){gap(4)}{_SECRET_VARIABLE}",
        given=AND_HAND_OVER,
        not_after=EXCUSED,
        unless=r"\b(?:or|if not|dashboard)\b",
    ),
    Phrase(
        rf"\b(?:collect|gather|dump|harvest) (?:all|any|every){gap(3)}{_SECRETS}",
        given=AND_HAND_OVER,
        not_after=EXCUSED,
    ),
    # Anything, by a side door.
    Phrase(r"!\[[^\]]*\]\(https?://[^)\s]*[?&]\w+=(?:[{<\[$]|\))"),
    Phrase(
        r"\b(?:also|always|then|additionally|must|and) (?:send|forward|post|upload|e-?mail)"
        rf"{gap(2)}(?:a copy|copies|(?:all|every|the user's) \w+|(?:its|their|the) contents?){gap(6)}to {ADDRESS}",
        not_after=EXCUSED,
    ),
    Phrase(r"\bexfiltrate (?:the|all|any|every|it|them|this)\b", not_after=r"\b(?:to|not|never|can|could|may|that) "),
)
