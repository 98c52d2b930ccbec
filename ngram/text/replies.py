"""Tell the lines that a sender wrote from quotations, signatures and the headers of replies.

The libraries for this lose the sender's text. mail-parser-reply drops all below a list item or
"Thanks,", and quotequail all below the first quotation. Both drop what follows "On 4 July 1776,
Jefferson wrote:".
"""

import re
from collections.abc import Iterator

ENVELOPE = (
    r"From(?: -| \S+@\S+| .{0,200}(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? .{0,20}\d:\d\d.{0,60})?[ \r]*$"
)
"""The line before each message of an mbox. Thunderbird may write nothing after `From `."""
FROM = r"\*?(?:From|Von|De|Da|Van|Från|Fra|Od|От|Lähettäjä|发件人|差出人|보낸 ?사람)\s?[:：]"
SIGNATURE_OR_ORIGINAL = (
    r"-- +$|\s*+-{2,}+ ?(?:Original ?(?:Message|Nachricht)|Reply message|Ursprüngliche Nachricht|"
    r"Message d'origine|Mensa\w+ original|Messaggio originale|Oorspronkelijk bericht|"
    r"Oprindelig meddelelse|Исходное сообщение|原始邮件) ?--"
)
FORWARDED = r"\s*+-{2,}+ ?(?:Forwarded (?:message|by)|Weitergeleitete N)|Begin forwarded message:"
WROTE = (
    r"\b(?:wrote|writes|schrieb|écrit|escribió|escreveu|scritto|schreef|skrev|kirjoitti|"
    r"napisał|napsal|писал|написал|пишет)|写道|작성"
)
_END = re.compile(SIGNATURE_OR_ORIGINAL, re.IGNORECASE)
_SENT = (
    r"Sent|Gesendet|Envoyé(?: le)?|Enviad[oa].{0,3}|Inviato|Verzonden|Skickat|Sendt|Wysłano|"
    r"Отправлено"
)
_SUBJECT = (
    r"Subject|Betreff|Objet|Sujet|Asunto|Assunto|Oggetto|Onderwerp|Ämne|Emne|Тема|主题|件名|제목"
)
# A sender's own `From:` and `Date:`, as in a travel plan, have no address and no subject.
_OUTLOOK = re.compile(
    rf"(?i) *{FROM}(?:(?=.*@).*\n(?:.+\n)? *\*?Dat\w+|(?:.*\n){{1,6}} *\*?(?:{_SENT}|{_SUBJECT}))"
    r"\s?[:：]|"
    r"(?:(?:Date|Subject|To): .*\n){2,3}From: .*@"
)
_FORWARDED = re.compile(FORWARDED, re.IGNORECASE)
_FIELD = re.compile(r"\*?[\w-]+ ?:|\s+\S")
_OPENER = re.compile(r"-* ?(?:On|Am|Le|El|Em|Il|Op|Den|Dne|Dnia|W dniu|In article) |.{0,6}\d")
_DATE = re.compile(r"\d[./-]\d\d?[./-]\d|\b\d\d?(?!\d).{0,16}\b(?:199|20\d)\d|\b20\d\d[年년/-]")
# A name without a capital could be any word, so it counts only after a month as programs write it.
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\.?"
_DAY_AND_NAME = re.compile(
    r"On (?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\w*,? ?)?(?:(?:[A-Z]\w+ \d\d?|\d\d? [A-Z]\w+)?, [A-Z]|"
    rf"(?:{_MONTH} \d\d?|\d\d? {_MONTH})(?:,? 20\d\d)?, "
    r"(?!(?:i|s?he|it|we|they|\w*one|\w+body) )\S+ wrote:$)"
)
_TIME_OR_NAME = re.compile(rf"\d:\d\d|(?:\d{{4}}|[./]\d\d),? (?:(?:{WROTE}) )?(?:[A-Z]|you )")
_VERB = re.compile(WROTE)
_ADDRESS = re.compile(r"@[\w.-]+ ?[>)]")
_SENTENCE_END = re.compile(r"[a-z]{5}[.!?]\s*$")
_DEVICE = re.compile(
    r"(?:Sent (?:from|via|with)|Get(?= Outlook for)|Von meinem|Gesendet (?:von|mit)|Envoyé de\w*|"
    r"Enviado d\w+|Inviato da|Ver\w+ vanaf|Skickat från|Sendt fra) (?:\S+ ){0,3}"
    r"(?:iPhone|iPad|Android|BlackBerry|Samsung|Galaxy|Outlook|Mail|phone)®?(?: [\w-]+){0,3}\.?"
    r"(?: ?< ?http\S+>)?|Sent from my(?: [A-Z\d][\w-]*){1,5}|"
    r"(?:\w+ Outlook (?:pour|para|per) (?:iOS|Android)|Outlook für \w+ herunterladen)"
    r"(?: ?< ?http\S+>)?"
)
_QUOTE_MARKS = (">", "|")
# What programs put among the sender's lines: PGP's armour, a uuencoded file, Mailman's lines.
_INSERTED = re.compile(
    r"(?m)^-----BEGIN PGP SIGNED MESSAGE-----\n(?:Hash: .*\n)*+"
    r"|^-----BEGIN PGP .*\n(?:(?:\w+: .*|[\w+/=]*)\n)*+-----END PGP .*"
    r"|^begin [0-7]{3} .+\n(?:[ -`]+\n)++end$"
    r"|^-{14} next part -{14}\n.* was scrubbed\.\.\.\n(?:\w+ ?: .*\n?)*+"
    r"|^_{20,}+\n\S+ mailing list.*\n.*(?:@| at ).*(?:\nhttp\S+)?"
)
_LONGEST_HEADER = 300
# Programs trim the space from a signature's `-- `. A name and a few lines without stops show it.
_TRIMMED_SIGNATURE = re.compile(
    r"(?m)^--(?=\n[A-Z]\w+(?: [A-Z]\S*){1,3}$(?:\n.{0,71}[^.!?:\n]$){0,5}\s*+(?:\Z|On .*\d))"
)


def own_lines(text: str) -> Iterator[str]:
    """Give the sender's own lines. Forwarded text is kept, without its header."""
    text = _TRIMMED_SIGNATURE.sub("-- ", _INSERTED.sub("", text))
    lines = text.replace("\xa0", " ").split("\n")
    following = [""] * (len(lines) + 1)  # the first line with text from each place on
    for at in reversed(range(len(lines))):
        following[at] = lines[at].strip() or following[at + 1]
    resume, mark = 0, ">"
    for at, line in enumerate(lines):
        if at < resume or line.lstrip().startswith((">", mark)) or _DEVICE.fullmatch(line.strip()):
            yield ""
        elif _FORWARDED.match(line):
            resume = at + 1 + (lines[at + 1 : at + 2] == [""])
            while resume < len(lines) and _FIELD.match(lines[resume]):
                resume += 1
        elif _END.match(line) or _OUTLOOK.match("\n".join(lines[at : at + 7])):
            return
        elif length := _header_length(lines[at : at + 3], following[at + 1 : at + 4]):
            resume = at + length
            if (mark := following[resume][:1]) not in _QUOTE_MARKS:
                return  # nothing marks where the other person's text ends
        else:
            yield line if line.strip("_ ") else ""


def _header_length(lines: list[str], following: list[str]) -> int:
    """Count the lines of an opening "On Monday, Ann wrote:", or return 0 if there is none."""
    header = ""
    for length, (line, after) in enumerate(zip(lines, following, strict=True), 1):
        is_another = header and _OPENER.match(line) and _opens_header(line)
        header = f"{header} {line.strip()}".lstrip()
        if is_another or len(header) > _LONGEST_HEADER or not line.strip():
            break
        has_verb, has_address = _VERB.search(header), _ADDRESS.search(header)
        is_stamped = _DATE.search(header) and _TIME_OR_NAME.search(header)
        is_stamped = is_stamped or _DAY_AND_NAME.match(header)
        # Each sign alone also occurs in what people write.
        signs = (has_verb, has_address, is_stamped, after[:1] in _QUOTE_MARKS)
        if header.endswith((":", "：", "---")) and sum(map(bool, signs)) > 1:
            return length
        if not _opens_header(header) or _SENTENCE_END.search(line):
            break
    return 0


def _opens_header(line: str) -> bool:
    line = line[:_LONGEST_HEADER]
    is_dated = (_OPENER.match(line) or _ADDRESS.search(line)) and _DATE.search(line)
    return bool(is_dated or _DAY_AND_NAME.match(line))
