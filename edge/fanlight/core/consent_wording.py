"""Tells the few wordings that plainly give or refuse consent from all the rest, about which someone must be asked."""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
DAY = r"\d{1,2}(?:st|nd|rd|th)?"
WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?,? "
TIME_OF_DAY = r"(?:t|,? |,? at )\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|gmt|[+-]\d\d:?\d\d))?"
DATE = re.compile(
    rf"\b(?:{WEEKDAY})?(?P<date>\d{{1,4}}[-/.] ?\d{{1,2}}[-/.] ?\d{{1,4}}|20\d{{6}}|20\d\d[-/]\d\d?|\d\d?[-/.]20\d\d"
    rf"|{DAY}[-/. ]*(?:of )?{MONTH}(?:[-/., ]*\d{{2,4}})?|{MONTH}[-/. ]*(?:{DAY},? )?\d{{1,4}}(?:st|nd|rd|th)?)"
    rf"(?:{TIME_OF_DAY})?\b"
)
DATE_FORMATS = (
    "%Y %m %d",
    "%Y%m%d",
    *(f"{day} {y}" for day in ("%d %m", "%m %d", "%d %b", "%b %d") for y in ("%Y", "%y")),
)
PLAUSIBLE_YEARS = range(2001, 2100)  # systems write 1900, 1970, 2000 or 9999 for a date that they do not have

YES = r"(?:yes|y|true|ja|oui|s[iíì]|sim|да|так|evet|igen|kyllä|ναι|نعم|כן|是|はい|예|wahr|vrai|verdadero|[✓✔☑✅√🗸🗹])"
NO = (
    r"(?:no|nope|nah|false|nein|non|nej|nei|nee|neen|nie|ne|nem|nu|ei|n[aã]o|hay[iı]r|nah[iī]n?|tidak|không|nac? ydw"
    r"|нет|ні|не|όχι|οχι|لا|نه|نہیں|לא|नहीं|না|否|不|不是|不同意|いいえ|아니요|아니오|ไม่|falsch|faux|falso|onwaar|[✗✘❌❎🚫👎])"
)
NOT = r"(?:\bnot|\bnever|\bno longer|\bcannot|n't|\b(?:do|does|did|wo)nt)"
ENDED = (
    r"(?:withdr[ae]w\w*|withh[eo]ld\w*|revok\w+|rescind\w*|retract\w*|refus\w*|declin\w+|den(?:y|ie[sd])|reject\w*"
    r"|disagree\w*|cancell?ed|opt(?:ed|s|ing)?[- ]?out|object(?:s|ed|ions?)?|dissent\w*|forbid\w*|prohibited"
    r"|abgelehnt|widerrufen|verweigert|retiré\w*|rechazad[oa]|denegad[oa]|revocad[oa]|geweigerd|ingetrokken|отказ\w*)"
)
# These mention a refusal without being one: "no objection", "valid until withdrawn", "form no. 7".
NO_REFUSAL = re.compile(
    rf"(?:{NOT}|\bno(?:ne|body|thing)?|\bwithout|\bunless|\buntil|\bif|\bmay|\bcan|\bcould"
    r"|\bafter(?: first)?|\b(?:right|free|how|able|option|allowed|entitled) (?:to|of))"
    rf" (?:(?:be|been|is|it|they|has|have|yet|any|later) )*{ENDED}"
    rf"|\b{ENDED}(?: (?:form|box|notice|policy|rights?|period|scheme|procedure|option|explained|offered)\b"
    r"|\W+(?:no|none)\b| (?:at )?any ?time"
    r"| (?:of|from|to|for) (?:marketing|publicity|newsletters?|social media|trips?)\b)"
    r"|\b(?:form|ref|reference|file|letter|record|slip) no\b\.? ?(?:#|\w*\d)|\bno\b\.? ?\d"
)
REFUSAL = re.compile(
    rf"\b{ENDED}\b|\bnon[- ]?consent|\bwithout (?:\w+ )?(?:consent|permission)"
    rf"|{NOT} (?:(?:to|be|been|have|has) )*(?:giv|grant|consent|agree|allow|permit|approv|authori[sz]|accept|want|wish"
    r"|enrol|includ|use\b|add\b|photograph|scan|name\b|match|opt(?:ed)?[- ]?in|ok\b|happy|willing)"
    r"|\bno (?:(?:parental|longer|written) )?(?:consent|permission|thank|way\b|photos?$"
    r"|fac(?:e|ial) recognition|biometric)"
    r"|\b(?:won'?t|will not|would not) sign|\b(?:absolutely|definitely|certainly) no|\bconsent (?:ended|removed)"
    r"|\b(?:said|says?|answered|replied|answer (?:is|was)) ['\"“]?no\b(?! (?:problem|issue|need|one))"
    r"|^(?:do not|don'?t|no longer|against|opposed|negative|stop|remove(?: me)?)\W*$"
    r"|nicht einverstanden|keine (?:einwilligung|zustimmung)|pas d'accord|\bno (?:acept|autoriz)|не соглас"
)
SAID_NO = re.compile(
    rf"(?:^|\b(?:said|says?|answered|replied|ticked|returned|is|now|consent|a) ){NO}"
    r"(?: (?:on|by|from|per|to|as|at|via|danke|merci|tack|tak|gracias)\b.*)?$"
)
GIVEN_AGAIN = re.compile(
    r"\b(?:re-?(?:consent|sign|instat|new)|(?:given|signed|agreed|consented) again"
    r"|(?:then|now) (?:yes|agree|consent|signed))"
)
PENDING = re.compile(
    r"[-–—?. ]*|(?:consent )?pending|awaiting(?: (?:consent|form|reply))?|not yet|tb[acd]|unknown|#?n/?a|nan|null"
    r"|#(?:ref!|value!|name\?)"
)


def _plain(text: str) -> str:
    """Lower case, with single spaces and without the invisible marks that come with pasted text and emoji."""
    letters = unicodedata.normalize("NFKC", text).casefold().replace("’", "'").replace("_", " ")
    return " ".join(re.sub("[\u200b-\u200f\u2060\ufe0e\ufe0f\ufeff]", "", letters).split())


def _is_real_date(text: str) -> bool:
    spaced = " ".join(part if part.isdigit() else part[:3] for part in re.findall(rf"\d+|{MONTH}", text))
    for form in DATE_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(spaced, form).year in PLAUSIBLE_YEARS
    return False


def is_plain_yes(text: str) -> bool:
    """Whether the text is a yes, a tick or a whole date, or a yes with its date, and nothing else."""
    text = _plain(text).rstrip(".!")
    if re.fullmatch(rf"{YES}|1(?:[.,]0+)?", text):
        return True
    dated = DATE.fullmatch(re.sub(rf"^{YES}[-–,:( ]+(?:on )?|\)$", "", text))
    return dated is not None and _is_real_date(dated["date"])


def is_plain_no(text: str) -> bool:
    """Whether the text is the word for no and nothing else, so that its sense depends on what was asked."""
    return bool(re.fullmatch(rf"[(\[]?(?:{NO}|n|none|never|0(?:[.,]0+)?)[)\].!]*", _plain(text)))


def is_pending(text: str) -> bool:
    """Whether the text is empty, or plainly says that there is no answer yet."""
    return bool(PENDING.fullmatch(_plain(text)))


def is_refusal(text: str) -> bool:
    """Whether the text plainly says no, or that consent was withdrawn. Text that does not is not thereby a yes."""
    if is_plain_no(text):
        return True
    text = NO_REFUSAL.sub("…", DATE.sub("#", _plain(text)))
    if GIVEN_AGAIN.search(text):
        return False
    if REFUSAL.search(text):
        return True
    clauses = [
        clause.strip(" '\"“”*")
        for clause in re.split(r"[,;:!()\[\]=#–—]|(?<!\bdr)(?<!\bm[rs])(?<!\bmrs)\.| -|- ", text)
    ]
    says_no = [bool(SAID_NO.search(clause)) for clause in clauses if clause]
    # "Yes (marketing: no)" is not plain, but "No, was yes" is.
    return any(says_no) and (says_no[0] or "now no" in text or not re.search(r"\byes\b", text))


def folded(text: str) -> str:
    """One key for the wordings that differ only in case, spacing, dates and numbers."""
    text = _plain(text)
    if code := re.fullmatch(r"(-?\d\d?)(?:[.,]0+)?", text):  # by itself, 2 is a code, and means something other than 3
        return code[1]
    text = re.sub(r"\d+(?:[-/.,:]\d+)*", "#", DATE.sub("#", text))
    return " ".join(re.findall(r"\w+|\S", re.sub(r"#(?: ?#)+", "#", text)))
