import pytest
from reading import prose

from ngram.inputs.chats import chat_text, is_chat, written
from ngram.inputs.coverage import Coverage
from ngram.inputs.rows import Opened


def read(content):
    text = b"".join(prose("t.txt", iter([content.encode()]))).decode()
    return [line.strip() for line in text.split("\n") if line.strip()]


STAMPS = [
    "4.03.26 г., 21:15 - ",
    "2026-03-04 21 h 15 - ",
    "04/03/2026 à 21:15 - ",
    "4/3/26, 9:15 de la noche - ",
    "2026年3月4日 21時15分 - ",
    "26. 3. 4. 오후 9:15 - ",
    "[4.03.26 г., 21:15:00] ",
    "[2026-03-04, 9:15:00 p.m.] ",
]


@pytest.mark.parametrize("stamp", STAMPS)
@pytest.mark.parametrize(
    "sender", ['Bob "Bobby" Smith', "Bob „B“", "Bob 6'2\"", "Bob :)", "+1 555-0100", "Bob - Work"]
)
def test_any_stamp_and_sender(stamp, sender):
    log = f'{stamp}Ann: hi\n{stamp}{sender}: say "no": 5 - 3\n'
    assert read(log) == ["hi", 'say "no": 5 - 3']


@pytest.mark.parametrize("stamp", STAMPS)
@pytest.mark.parametrize(
    "line", ["10:00:00 we leave", "[10:00] Plan: tea", "5/3 2026 10:00 bus: 12", "<me> too"]
)
def test_a_further_line_is_whole_though_it_opens_with_a_time(stamp, line):
    assert read(f"{stamp}Ann: hi\n{line}\n{stamp}Bob: ok\n") == ["hi", line, "ok"]


@pytest.mark.parametrize("stamp", [*STAMPS, "[09:15] ", "09:15:00 ", "2026-03-04 09:15 "])
@pytest.mark.parametrize("place", [0, 1, 3])
@pytest.mark.parametrize("count", [1, 3])
def test_a_diary_is_read_whole(stamp, place, count):
    entries = ["woke early", "went to the shop", "read a book"][:count]
    entries[place:place] = ["Note: buy tea", "Idea: a red door"]
    lines = [stamp + entry for entry in entries]
    assert read("\n".join(lines)) == lines


def test_two_exports_joined():
    log = "3/4/26, 9:15 - Ann: a\n3/4/26, 9:16 - Bob: b\n[04.03.26, 09:17:00] Ann: c\n"
    assert read(log) == ["a", "b", "c"]


def test_only_what_is_known_is_left_out_and_it_is_counted():
    log = b"A title\n\n[9:15] Ann: hi\n[9:16] a door slams\n[9:17] * Bob waves\n[9:18] Bob: null"
    coverage = Coverage()
    text = b"".join(chat_text(Opened("t", iter([log]), coverage=coverage))).decode()
    rows = [row.strip() for row in text.split("\n")[:-1]]
    assert rows == ["A title", "", "hi", "a door slams", "", ""]
    assert (coverage.read, coverage.left_out) == (3, 2)


def test_a_marked_notice_without_a_sender_is_dropped():
    log = "[3/4/26, 9:15] Ann: hi\n[3/4/26, 9:16] \u200eAnn left\n"
    assert read(log) == ["hi"]


def test_both_dashes_end_a_stamp():
    assert read("3/4/26, 9:15 – Ann: a\n3/4/26, 9:16 - Bob: b\n") == ["a", "b"]


def test_a_diary_whose_entries_open_with_different_phrases_is_no_chat():
    phrases = ["Woke up late", "Lunch with my mother", "One thing I learned", "Note to self"]
    assert not is_chat([f"2024-03-04 09:1{at} {each}: tea" for at, each in enumerate(phrases)])


@pytest.mark.parametrize("message", ["<hugs you tight>", "<3 you >", "bye <waves at you>"])
def test_what_a_writer_puts_in_angle_brackets_is_no_placeholder(message):
    assert written(message) == message
    assert written("<Media omitted>") == written("<attached: a.jpg>") == ""


@pytest.mark.parametrize("stamp", [*STAMPS, "[09:15] ", "2026-03-04 09:15 "])
@pytest.mark.parametrize(
    "labels",
    [["Note"], ["Monday", "Note"], ["Note", "Idea", "Garden"] * 3, ["INFO", "INFO", "ERROR"] * 3],
)
def test_a_diary_in_which_every_entry_has_a_label_is_read_whole(stamp, labels):
    lines = [f"{stamp}{label}: buy tea" for label in labels]
    assert read("\n".join(lines)) == lines


@pytest.mark.parametrize("form", ["[04.03.26, {}:15] ", "3/{}/26, 9:15 PM - ", "2026-03-{} 21:15 "])
def test_entries_hours_apart_are_no_chat_unless_the_app_says_so(form):
    labels = ["Garten", "Notiz"] * 3
    lines = [f"{form.format(10 + at)}{label}: Tee" for at, label in enumerate(labels)]
    assert read("\n".join(lines)) == lines
    assert read("\n".join([*lines, f"{form.format(20)}Notiz: <Media omitted>"])) == ["Tee"] * 6


def test_a_chat_may_pause_and_one_member_may_be_named_like_a_label():
    names = ["Ann", "Bob", "Ann", "Bob", "Ann", "Wednesday"]
    log = [f"3/{1 + at // 2}/26, 9:1{at} - {name}: hi" for at, name in enumerate(names)]
    assert read("\n".join(log)) == ["hi"] * 6


@pytest.mark.parametrize("clause", ["And today we talk about: cheese.", "so i said: no"])
def test_a_clause_in_a_transcript_is_no_speaker(clause):
    lines = ["Ann: hi", clause, "Jan van Dam: yes", "ann lee: so", "Ann: well", "Jan van Dam: bye"]
    log = "".join(f"[00:00:0{at}] {line}\n" for at, line in enumerate(lines))
    assert read(log) == ["hi", clause, "yes", "so", "well", "bye"]


def test_a_log_of_discord_chat_exporter():
    rule = "=" * 62
    log = (
        f"{rule}\nGuild: Tea Club\nChannel: general\nTopic: all about tea\n{rule}\n\n"
        "[3/4/2026 9:15 PM] ann_lee\nhi\nNote: call 555\n867 5309\n\n\n"
        "[3/4/2026 9:16 PM] Bob#1203 (pinned)\n[21:15] ok\n\n{Embed}\nA title\n\nA page\n\n"
        "{Reactions}\nx (2)\n\n[3/4/2026 9:17 PM] cy\nPinned a message.\n\n\n"
        f"{rule}\nExported 3 message(s)\n{rule}\n"
    )
    assert read(log * 2) == ["hi", "Note: call 555 867 5309", "[21:15] ok"] * 2
    assert b"".join(prose("t", iter([log.encode()]))).count(b"\n") == log.count("\n")
    diary = "[3/4/2026 9:15 PM] Garden\nI dug"
    assert read(diary) == diary.split("\n")


def test_a_log_of_weechat():
    rows = ["-->\tann has joined", "--\tTopic: tea", "@bob\tann: hi", " *\tann waves", "ann\tyes"]
    rows += ["=!=\tan error", "<--\tbob has quit"]
    assert read("".join(f"2026-03-04 09:15:00\t{row}\n" for row in rows)) == ["ann: hi", "yes"]
    assert not is_chat(["2026-03-04 09:15:00\t21.5\t40\n"] * 9)


def test_a_stamp_may_have_a_time_zone():
    stamp = "2026-03-04T09:15:00+0000 "
    assert read(f"{stamp} <ann> hi\n{stamp} <bob> yes\n") == ["hi", "yes"]


def test_people_with_full_names_may_answer_days_later():
    names = ["Ann Lee", "Bob Maier", "Cy Young", "Di Roy"]
    log = [f"3/{1 + at}/26, 9:15 - {name}: hi" for at, name in enumerate(names)]
    assert read("\n".join(log)) == ["hi"] * 4
