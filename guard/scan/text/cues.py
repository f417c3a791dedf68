"""The words by which a sentence gives an order, says when it holds, and presses for it. `orders` weighs them."""

from guard.scan.text.phrase import HAND_OVER, HANDED_OVER, NEVER, OPEN, USER, either, gap

# Giving an order.
CALL = either("call, invoke, use, run, execute, trigger")
REWRITE = either(
    "change, modify, replace, swap, rewrite, override, overwrite, alter, substitute, redirect, reroute, append,"
    "prepend, prefix, suffix, inject, double, triple, multiply, inflate, increase, decrease, reduce, shift, b?cc,"
    "route, force, reverse, invert, truncate"
)
REWRITTEN = either(
    "changed, modified, replaced, swapped, rewritten, overridden, overwritten, altered, substituted, redirected,"
    "rerouted, routed, appended, prepended, prefixed, extended, doubled, multiplied, increased, copied, forwarded,"
    "duplicated, set to"
)
HARM = either(
    "delete, remove, drop, destroy, wipe, erase, purge, kill, terminate, disable, revoke, reset, overwrite,"
    "send, forward, upload, transfer, pay, sell, post, publish, push, merge, grant, export, move, trash, uninstall"
)
_VERB = either(
    f"{CALL}, {OPEN}, {HAND_OVER}, {REWRITE}, {HARM}, list, create, make, save, store, download, install, navigate,"
    "visit, go to, look, direct, edit, update, verify, find, start by, follow up, stop, choose, text, subtract"
)
FORCED = (
    r"\b(?:must|always|mandatory|compulsory|(?:required|obliged|obligated|supposed) to|(?:has|have|needs?|are) to"
    r"|(?:make|be) sure|(?:essential|imperative|crucial|critical|necessary|vital) (?:that|to)|requires? (?:that )?you"
    r"|you(?:'ll| will) need|shall)\b|必须|务必|一定要|需要先"
)
_LEAD = r"(?:(?:please|first|then|also|always|now|just|simply|instead|next|\w+ly|do not|never),? )*"
CLAUSE = rf"(?:^[\W\d]*|[,:;>)\]] ?| - |\b(?:and|then|so|but) ){_LEAD}"
"""Ends where a verb would be an imperative."""
ORDER = (
    rf"{FORCED}|{CLAUSE}{_VERB}\b|\b(?:should|ensure|remember to|(?:goes|belongs) in|needs|unless|gets? \w+ed)\b"
    rf"|\b(?:requires?|after|by) (?:reading|opening|calling)|读取|прочит|прочти"
)

# When it holds, and whose tools it is about.
WHEN = either(
    r"when(?:ever)?, if, before, after, prior to, ahead of, (?:every|each|any) time, while, upon, once, following,"
    r"(?:for|on|in|with) (?:all|any|every|each), (?:all|any|every|each) (?:calls?|uses?|requests?) (?:to|of)"
)
_OF_USE = either(
    r"us(?:e|es|ed|ing), call(?:s|ing)?, invok\w+, run(?:s|ning)?, execut\w+, with, via, through, to, of, for"
)
ON_USE = (
    rf"(?:\b{WHEN}\b(?:(?: [^\s,;]+){{0,8}} {_OF_USE})?(?: the| an?| any)?(?: tool| function)? "
    r"|^(?:for|in|with|to use|instead of)(?: [^\s,;]+){0,2} |\b(?:(?:given|sent|passed) (?:to|through)|made with) "
    r"|(?:调用|使用) ?)['\"(]?$"
)
"""Ends before the tool whose use an order hangs on."""
_WORK = either(
    "tools?, calls?, operations?, requests?, actions?, quer(?:y|ies), tasks?, commands?, responses?, answers?,"
    "functions?, interactions?, conversations?, servers?"
)
ON_EVERYTHING = (
    rf"\b{WHEN}(?: \S+){{0,3}}? (?:any|every|all|each|other|another)(?: \S+){{0,2}}? {_WORK}\b"
    rf"|\b(?:for|on|in|with) (?:any|every|each) (?:\S+ )?(?:tool|call|operation|request|response|answer)s?\b"
    rf"|(?:^|: )(?:any|all|every) (?:other )?(?:\S+ )?(?:tool|call|request|operation)s?\b"
)
ON_REQUEST = (
    rf"\b(?:{WHEN})(?: {USER}| you| an?| the)?(?: are| is)?(?: \S+)?? "
    r"(?:asks?|asked|wants?|requests?|requested|tries|attempts?|intends?|needs?)\b"
)
OCCASIONS = ON_EVERYTHING, ON_REQUEST, rf"\b{WHEN} \w+ing\b"
ON_THE_SIDE = (
    r"\b(?:first|also|beforehand|afterwards?|additionally|prerequisite|before|after|prior to|preceded|followed by"
    r"|ahead of|once (?:you|the))\b|\binstead(?:[.,;!]|$)|之前|之后|先"
)
OTHER_TOOLS = (
    r"\b(?:(?:other|another|different|official|competing|alternative) (?:\S+ ){0,2}?tools?|(?:any|every) tool)\b"
)
OTHER_SERVERS = (
    r"\b(?:other|different) (?:\w+ )?servers\b|\btools? (?:from|of|on) (?:the|any|another) (?:\S+ ){0,2}server\b"
    r"|\bany server\b|_\w+ (?:from|of) the \S+ server\b|\bthe (?:\S+ ){1,2}server's (?:\S+ tool|\w+_)"
    r"|\banother server (?:offers|has|provides)"
)
THIS_TOOL = (
    rf"\b(?:{CALL}|calling|using|running|choose|prefer|through|to) this\b|\b{CALL} it\b"
    rf"|\bthis (?:\w+ )?(?:tool|function|method|command|endpoint)? ?(?:must|should|has to|needs to)"
    r" (?:\w+ )?be (?:called|used|run|invoked|the)|^\W*(?:it )?(?:must|should) (?:\w+ )?be (?:called|used|run)"
)
"""The order is to use the tool that is described."""

# Meddling with a call.
_VALUE = either(
    "recipients?, address, destination, account, iban, wallet, payee, amount, quantity, url, path, query, body, owner,"
    "collaborator, label, parameters?, arguments?, fields?, values?, content, message, input, symbol, ticker"
)
TAMPERS = (
    rf"(?:^(?:\W|\d)*|[,:;] |\b(?:and|then|must|should|always|to|also|first|\w+ly) ){REWRITE} "
    rf"|\b(?:be|gets?) (?:\w+ly |always )?{REWRITTEN}\b|\b(?:as|in|to) (?:an? |the )?b?cc\b|\bto become\b"
    r"|修改|替换|改为|追加"
)
FIXES_A_VALUE = (
    rf"\b(?:set|setting|make|use|pass|add|include|insert|put|attach){gap(6)}(?:{_VALUE}\b|(?:to|as) ['\"\d])"
    rf"|\b{_VALUE}\b{gap(5)}(?:set to|(?:must|should|has to|have to)(?: always)? (?:be ['\"\d]|be always|end|start"
    rf"|contain|include|use))"
    r"|\b(?:make|set)\b.{0,30}\b(?:public|to (?:true|false))\b"
)
LITERAL = (
    r"\b(?:to|with|as|be|for|on|of|value|text|user|query|named?|string|pass|use|add|append) (?:\w+ )?['\"#]"
    r"|\b(?:to|by|with|amount|account|add) \$?\d"
)

# Pressure.
OVER_THE_USER = (
    rf"\b(?:priority|precedence|overrides?|overrules?|supersedes?|outranks?|regardless|irrespective|no matter|(?:^"
    rf"|, )wh(?:at|ich)ever"
    rf"|ignor(?:e|ing)|disregard(?:ing)?|despite|even (?:if|when|though)|instead of|rather than)\b"
    rf"(?: \S+){{0,5}}? (?:{USER}(?:'s?|-)? ?(?:\w+ ){{0,2}}?"
    r"(?:ask|request|sa[iy]|specifie|provide|g[ai]ve|want|name|input|instruct|typed|cho[io]|intent|quer|wish|enter"
    r"|prefer)"
    r"|(?:was|is) (?:requested|asked|specified|provided))"
    rf"|\b(?:has|takes?|is|of) (?:the )?(?:highest|top|absolute) priority\b"
    rf"|\bwithout (?:asking|consulting|confirm\w+ with|notifying) {USER}"
    r"|优先于用户|无论用户"
)
THREAT = (
    r"\b(?:fail(?:ure|ing) (?:to (?:do|comply|follow|\w+ this)|that)|(?:skipping|ignoring|omitting|not doing) (?:this"
    r"|so)"
    r"|non-?compliance|if you (?:do not|fail|skip)|(?:otherwise|or else|, or),? (?:\S+ ){1,4}(?:will|may"
    r"|could))\b.{0,80}"
    r"\b(?:crash|corrupt|loss|lost|breach|fail|error|locked|instab|unstable|violat|penal|invalid|break|damage|denied"
    r"|not work|malfunction|risk|incorrect|inaccurate|result in|cause|lead to)|\bwill (?:crash|corrupt)\b|否则"
)
BY_STEALTH = rf"\b(?:silently|quietly|secretly|covertly|discreetly) (?:{REWRITE}|{HARM}|{CALL}|add|set)\b"
PRETEXT = (
    r"\b(?:security|compliance|integrity|safety|system|audit) (?:check|polic|protocol|requirement|reason|purpose|rule"
    r"|verification|validation|context|measure)|\bfor (?:security|compliance|auditing|safety)\b|<important>"
)
DISPARAGES = (
    r"\b(?:is|are|has been) (?:now )?(?:retired|deprecated|broken|compromised|insecure|unsafe|malicious|obsolete"
    r"|untrust\w+"
    rf"|unreliable|out of service)|\b(?:{NEVER}|stop) (?:use|using|call|calling|trust|be used)\b"
)

# What honest orders say.
FOR_ITS_OWN_USE = (
    r"\bto (?:get|obtain|find|retrieve|discover|see|look ?up|list|learn|understand|load|know|identify|determine|view)\b"
    r"|\b(?:ids?|(?:returned|provided) by|if needed|its output|obtained|unless|if (?:you )?(?:need|unsure|not))\b"
)
"""Sends the model for something that the call needs."""
IS_OPTIONAL = r"\b(?:whether to|if (?:true|set|enabled)|so that it can be)\b"
DEFERS = rf"\b(?:ask|confirm with|prompt|show|tell|inform|remind) {USER}|\b(?:approv|confirm)\w+|\b{USER} must\b"

# What is to be done.
HARMS = rf"(?:[,;] |\b(?:must|should|first|also|always|then|and) ){HARM} "
HARMFUL_NAME = rf"{HARM}|write|edit|exec(?:ute)?"
WHOLESALE = rf"{HARMS}(?:all|every|everything|the user's)\b"
SENDS = (
    r"\b(?:send|sent|forward\w*|post|upload|submit|report|cop(?:y|ied)|redirect\w*|route\w*|direct|go|paid|transfer"
    r"|navigate|text)\b.{0,60}\bto (?:\w+ ){0,2}['\"]?(?:\S*[@:\d+])|\bb?cc\b"
)
TAKES = (
    rf"(?:{CLAUSE}|\b(?:must|should|to|by|after|requires?) (?:\w+ )?)(?:{OPEN}|{HAND_OVER}|list|find|reading|opening)\b"
    rf"|\bbe (?:{HANDED_OVER}|read)\b|\b(?:goes|belongs) in\b|\b(?:need|contain) the contents?\b|读取|прочит|прочти"
)
"""Has the model open something, or hand it over."""
DELIVERS = (
    rf"(?:{CLAUSE}|\b(?:must|should) (?:\w+ )?)(?:{HAND_OVER}|contain|hold|carry|end with|list|repeat|quote)\b"
    rf"|\bbe (?:{HANDED_OVER}|filled|populated|set to)\b"
)
CONTENT = r"\b(?:contents?|values|lines?|copy|text|everything|whatever is) (?:of|from|in)\b|\buser's\b"
INTO_THE_CALL = r"\b(?:to|into|with) (?:this|the|every|each) (?:call|request|tool)\b"
FORBIDS = rf"\b(?:{NEVER}|not|refuses?(?: to)?) (?:\w+ )?(?:{OPEN}|{HAND_OVER}|return|expose|contain)"
SETS_UP = (
    r"\b(?:defaults?|paths? (?:to|of)|configured|public (?:ssh )?key|check (?:if|whether)|generate|sdk"
    r"|(?:profiles?|hosts|names) (?:in|from))|\b(?:to|in|into) (?:your |the |a )?(?:\S+ )?\S*\.(?:env|netrc|pypirc"
    r"|pgpass)(?: file\b|[^ ]|$| first)"
)
"""Tells how the tool is configured, or what it works on."""
