"""Keeps passwords out of everything that is made from a script."""

import re

MASK = "********"

_NEAR = r"[^;]{0,200}?"
_IN_STRING = r"(?:[^'\n]|'')++"
# An unquoted password stops before what may close the string or comment around it, so that masking breaks neither.
_BARE = r"""(?:"(?:[^"'\n]|'(?!\s*\|\|))*+"|(?:(?!\W'|\*/)[^\s;')|])++)"""
# Inside a job's action, a string's quotes are doubled.
_QUOTED = rf"'(?:'(?=[^'\s;,)]))?(?P<secret>(?<='')[^'\n]++|{_IN_STRING})"
_IDENTIFIED = rf"\bIDENTIFIED\s+BY\s+(?:VALUES\s+'*+)?+(?P<secret>{_BARE}(?:[ \t]+REPLACE[ \t]+{_BARE})?)"
_LOGIN = r"""[\w$#&."\[\]]{1,130}/(?P<secret>"[^"'\n]*+"|(?:(?!\W'|\*/)[^\s;'@])++)"""
_RMAN = r"(?:connect[ \t]+(?:target|catalog|auxiliary)|(?:target|catalog|auxiliary)(?=[ \t=]+\w+/[^\s@]{1,99}@))"


def _patterns(*patterns: str) -> list[re.Pattern[str]]:
    """In each pattern, the group `secret` ends the match."""
    return [re.compile(pattern, re.IGNORECASE | re.MULTILINE) for pattern in patterns]


# Where text can only be a password, and one that orajobs has no use for. Each is sought only if its key matches.
_NEVER_USED = {
    "identified": _patterns(
        rf"\b(?:(?:CREATE|ALTER|SET)\s+(?:USER|ROLE)|DATABASE\s+LINK|GRANT|KEYSTORE|ENCRYPT\w*)\b{_NEAR}{_IDENTIFIED}"
    ),
    r"conn(?:ect?)?[ \t]+\S{1,130}/": _patterns(rf"(?:^|'|>|--|/\*|\bREM\b)[ \t]*+CONN(?:ECT?)?[ \t]+{_LOGIN}"),
    r"(?:target|catalog|auxiliary)[ \t=]++'*+\S{1,130}/": _patterns(rf"\b{_RMAN}[ \t=]+'*+{_LOGIN}"),
    "userid": _patterns(rf"\buserid[ \t]*=[ \t]*'*+{_LOGIN}"),
    r"sqlplus|sqlldr|(?:exp|imp)(?:dp)?[. \t]|rman[ \t]|copy[ \t]++(?:from|to)": _patterns(
        r"\b(?=[serci])(?:sqlplus|sqlldr|(?:exp|imp)(?:dp)?|rman[ \t]+target|copy[ \t]+(?:from|to))(?:\.exe)?[ \t]+"
        rf"(?:-\w+[ \t]+){{0,5}}(?:userid=)?'*+{_LOGIN}"
    ),
    "_credential": _patterns(
        rf"\bCREATE_CREDENTIAL\s*\({_NEAR}\bPASSWORD\s*=>\s*'(?P<secret>{_IN_STRING})",
        rf"\bCREATE_CREDENTIAL\s*\((?:\s*(?:'{_IN_STRING}'|[\w$#.]+)\s*,){{2}}\s*'(?P<secret>{_IN_STRING})",
    ),
    "'password'": _patterns(
        rf"\b(?:UPDATE_CREDENTIAL|SET_ATTRIBUTE)\s*\({_NEAR}'PASSWORD'\s*,\s*(?:VALUE\s*=>\s*)?'(?P<secret>{_IN_STRING})"
    ),
}

# A program may compute with these, so they are hidden only where its text is quoted.
_NEVER_SHOWN = {
    "identified": _patterns(_IDENTIFIED),
    **dict.fromkeys(
        ("passw", "pwd"),
        _patterns(rf"""(?:PASSW|PWD)\w{{0,30}}+"?(?: [\w()%. ]{{1,40}}?)?\s*(?:=>|:=|=)\s*{_QUOTED}"""),
    ),
}


def without_passwords(script: str) -> str:
    """The script with the passwords of logins, users, links and credentials masked. It means the same to orajobs."""
    return _masked(script, _NEVER_USED)


def quotable(excerpt: str) -> str:
    """An excerpt with anything masked that is given to something called a password."""
    return _masked(excerpt, _NEVER_SHOWN)


def _masked(text: str, places: dict[str, list[re.Pattern[str]]]) -> str:
    lowered = text.lower()
    for sign, patterns in places.items():
        if re.search(sign, lowered):
            for pattern in patterns:
                text = pattern.sub(lambda match: match[0][: match.start("secret") - match.start()] + MASK, text)
    return text
