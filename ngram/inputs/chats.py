"""Read the messages of a chat log, without their times and senders."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, pairwise

from ngram.inputs.rows import Opened, row_blocks, split_lines
from ngram.text.wraps import may_go_on, rejoined

LEFT_TO_RIGHT = "\u200e"  # WhatsApp on iOS puts it before its own words, and before their line
DIRECTION_MARKS = "\ufeff\u200e\u200f\u202a\u202b\u202c\u2068\u2069"
_UNMARKED = str.maketrans("\xa0", " ", DIRECTION_MARKS)
# In any locale, a date and time is a few numbers close together, two of which are a clock time.
_GAP = r"(?:(?!: )[^\d\[\]()<>\t]){1,14}+"
_WORDS = r"(?:[^\W\d]{1,12}+[.,]{0,2} ?){0,2}+"
_MINUTES = r"(?<=\d)(?:[:.]| ?[^\W\d] ?)\d\d(?!\d)"
_START = rf"(?=.{{1,41}}?{_MINUTES}){_WORDS}\d{{1,4}}+"
_NUMBER, _TAIL = rf"(?:{_GAP}\d{{1,4}}+)", r"[^\d:<>\[\]()\t]{0,20}?"
_MOMENT = rf"{_START}{_NUMBER}{{3,6}}?{_TAIL}"
_NICK = r"<(?!/?(?i:s|unk|p|br|li|b|i)>)[ @+%~&]?(?P<nick>[^\s<>]+)>(?:\s|$)"
_STAMP = (
    rf"[\[(]{_START}{_NUMBER}{{1,6}}?{_TAIL}[\])]:?\s*|{_MOMENT} (?P<dash>[-–]) "
    rf"|{_START}{_NUMBER}{{2,5}}?[:./-]\d+(?:\s?(?i:[ap]\.?\s?m\b\.?)|Z|[-+]\d\d:?\d\d)?[,:]?\s+"
    rf"|\d\d:\d\d:\d\d\s+|\d\d?[:.]\d\d\s+(?=<|-!-|\* )|(?={_NICK})|--- (?P<day>Log|Day) "
)
_EVENT = r"\*+\s|-!-|-->|<--|--\s|=[=!]="
# A colon within quotes ends no name, as in the notice `Ann created group "Plan: tea"`.
_NAME = r"""(?P<name>(?:(?<!\S)["“«„][^"”»“]{0,100}["”»“]|[^:：\t]|:(?=\S)){1,80}+)[:：\t]\s?"""
_NOT_WRITTEN = (
    r"(?i)<(?-i:(?![a-z\d][^:]*>))[^<>]+>|null|"
    r"\S+\.\w{3,4} \([^()]+\)|(?:live )?location(?: shared|: https?:\S+)|POLL:|"
    r"(?:image|video|audio|sticker|GIF|document|contact card) omitted|"
    r"missed (?:group )?(?:voice|video) call|messages and calls are end-to-end encrypted\..*|"
    r"(?:this message was deleted|you deleted this message|diese nachricht wurde gelöscht|"
    r"du hast diese nachricht gelöscht|ce message a été supprimé|vous avez supprimé ce message|"
    r"se eliminó este mensaje|eliminaste este mensaje|mensagem apagada|"
    r"questo messaggio è stato eliminato|hai eliminato questo messaggio|"
    r"dit bericht is verwijderd|данное сообщение удалено)\.?"
)
_APP = rf"WhatsApp|end-to-end|<Media omitted>|: {LEFT_TO_RIGHT}"
_LABEL = (  # what a diary or a program's log puts where a chat has the sender
    r"(?i)(?:(?:mon|tues|wednes|thurs|fri|satur|sun|to|yester)day|tomorrow|morning|afternoon|"
    r"evening|night|breakfast|lunch|dinner|note(?: to self)?|idea|to.?do|task|done|plan|goal|"
    r"reminder|update|thought|dream|mood|weather|debug|info|warn(?:ing)?|error)s?(?: \d+)?"
    r"|[-\d.,]+"
)
_HEADING = rf"(?P<name>.{{1,60}}?)(?:, \[{_MOMENT}\]:?| — {_MOMENT})$"
# DiscordChatExporter frames a log with rules, and puts what a message carries below its text.
_DISCORD = r"={62}\s+(?:Guild: |Exported \d)"
_DISCORD_MARK = (
    rf"(?P<heading>\n\[{_MOMENT}\] .{{1,60}}$)|{_DISCORD}|"
    r".*\n\{(?:Attachments|Components|Embed|Reactions|Stickers)\}$"
)
_DISCORD_NOTICE = (
    r"={62}|\{Forwarded Message\}|Originally sent: .*\d.*|Changed the channel (?:name|icon)[:.].*|"
    r"(?:Pinned a message|Joined the server|Started a (?:thread|call that lasted \S+ minutes)|"
    r"(?:Left|Added .+ to|Removed .+ from) the group)\."
)
SENDER = rf"\s*+(?:{_NICK}|(?!{_EVENT}){_NAME})"
_compiled = cache(re.compile)  # late, since that takes milliseconds and most files are no chats


def opening(line: str) -> tuple[str | None, str, int]:
    """Return the shape of a line's time stamp, its sender, and where the message starts."""
    if (", [" in line or " — " in line) and (heading := _compiled(_HEADING).match(line)):
        return "heading", heading["name"], len(line)
    if not (stamp := _compiled(_STAMP).match(line)):
        return None, "", 0
    # The shape has a 0 for each number, and none of the words that change from day to day.
    shape = _compiled(r"[^\W\d]|[\s.]").sub("", _compiled(r"\d+").sub("0", stamp[0]))
    sender, shape = _compiled(SENDER).match(line, stamp.end()), shape.replace("–", "-")
    # A dash marks WhatsApp on Android, where a line has a sender of any length or is a notice.
    if sender and (stamp["dash"] or _may_be_name(sender[0].split(), shape)):
        return shape, (sender["nick"] or sender["name"]).strip(), sender.end()
    is_notice = stamp["dash"] or stamp["day"] or _compiled(_EVENT).match(line, stamp.end())
    return shape, "", len(line) if is_notice else stamp.end()


def _may_be_name(words: list[str], shape: str) -> bool:
    """Tell a sender from the words before a colon in a message, such as `So I said:`.

    A transcript, which has times without dates, names a speaker only on some of its lines.
    """
    is_clause = len(words) > 2 and words[-1].islower() and words[-1].endswith((":", "："))
    return len(words) <= 6 and not (is_clause and shape.count("0") <= 3)


def written(message: str) -> str:
    """Cut the app's own words from the end of a message. Nothing is left of a placeholder."""
    message = _compiled(r" <(?![a-z])[^\W\d]+(?: [^\W\d]+){1,5}\.?>$").sub("", message)
    return "" if _compiled(_NOT_WRITTEN).fullmatch(message.strip()) else message


def is_chat(head: list[str]) -> bool:
    """Tell whether the first lines have stamps of one shape, and senders who converse."""
    if re.match(_DISCORD, "".join(head[:2])):
        return True
    if not any(re.search(r"\d(?:[:.]| ?\w ?)\d\d|^<\S+> ", line[:80]) for line in head[:5]):
        return False
    lines = [text for line in head if (text := line.translate(_UNMARKED).strip())]
    shape = _usual_shape(lines)
    if shape is None or lines[0].count("\t") > (2 if opening(lines[0])[0] else 0):
        return False  # tabs mark a table, unless they part the time, sender and text of WeeChat
    stamped = [(at[1], line) for line in lines if (at := opening(line))[0] == shape]
    senders = [sender for sender, _ in stamped if sender and not re.fullmatch(_LABEL, sender)]
    count, repeats = len(senders), len(senders) - len(set(senders))
    # A notice names a member, a phone number or the app. Other stamped lines may be a diary's.
    notice = "|".join([rf"\s(?:{_EVENT})|\s\+\d|{_APP}", *map(re.escape, senders)])
    doubts = sum(not re.search(notice, line) for _, line in stamped)
    are_people = all(" " in name and name.istitle() for name in senders if name[0].isalpha())
    is_sure = are_people or bool(re.search(_APP, "".join(head)))
    recur = doubts <= max(repeats / 2, count / 5) and (is_sure or count < 4 or 5 * repeats > count)
    least_share = 0.6 if not shape else 0.25 if count < 3 else 0.05
    if not (recur and count >= least_share * len(lines)):
        return False
    if count - repeats == 1:  # one sender, who without a time could be a tag
        return bool(shape)
    # People answer each other within the hour, while a diary's labelled entries lie further apart.
    stamps = [line[: opening(line)[2]].replace(sender, "") for sender, line in stamped if sender]
    hours = [re.findall(r"\d+", re.sub(_MINUTES, " ", stamp)) for stamp in stamps]
    answers = sum(before == after for before, after in pairwise(hours))
    return is_sure or 4 * answers >= len(hours) - 1


def chat_text(file: Opened) -> Iterator[bytes]:
    """Give a row for each line as soon as its block is read, so that answers line up."""
    if re.match(_DISCORD, file.start):
        yield from row_blocks(zip(rejoined(_discord_lines(file))))
        return
    usual, senders, unfinished = None, set[str](), bytearray()
    messages: list[list[str]] = [[]]
    for block in chain(file.blocks, [None]):
        whole, end, rest = (block or b"").rpartition(b"\n")
        lines = list(split_lines([bytes(unfinished), whole, end])) if end or block is None else []
        unfinished[0 if end else len(unfinished) :] = rest
        usual = _usual_shape(lines[:200]) if usual is None else usual
        for line in lines:
            cut = line[1:].partition(LEFT_TO_RIGHT)[0] if line[0] == LEFT_TO_RIGHT else line
            text = (cut if cut.isascii() else cut.translate(_UNMARKED)).strip()
            shape, sender, start = opening(text)
            # A stamp of another shape is part of a message, unless a known sender follows it.
            if shape is not None and (shape in (usual, "---") or sender in senders):
                senders.update(filter(None, [sender]))
                after = line.replace("\xa0", " ").partition(": " if sender else "] ")[2]
                text = "" if after.startswith(LEFT_TO_RIGHT) else text[start:]
                messages.append([])
            messages[-1].append(text := written(text))
            file.coverage.read += bool(text)
            file.coverage.left_out += not (text or line.isspace())
        # Only a message that stops within a number waits for the next block.
        waits = block is not None and any(map(may_go_on, messages[-1][-1:]))
        ready, messages = (messages[:-1], messages[-1:]) if waits else (messages, [[]])
        yield from row_blocks(zip(chain.from_iterable(map(rejoined, ready))))


def _discord_lines(file: Opened) -> Iterator[str]:
    """Blank all but the messages, each of which runs from below its heading to the next mark."""
    above, is_message = "", False
    for line in map(str.strip, split_lines(file.blocks)):
        mark = _compiled(_DISCORD_MARK).match(f"{above}\n{line}")
        above, is_message = line.lstrip("\ufeff"), bool(mark["heading"]) if mark else is_message
        text = line if is_message and not (mark or re.fullmatch(_DISCORD_NOTICE, line)) else ""
        if line:
            file.coverage.count([text])
        yield text


def _usual_shape(lines: list[str]) -> str | None:
    shapes = [at[0] for line in lines if (at := opening(line.translate(_UNMARKED).strip()))[1]]
    return max(shapes, key=shapes.count, default=None)
