import base64
import mailbox
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import find_files

from ngram.errors import InputError, InputWarning
from ngram.inputs.coverage import Coverage
from ngram.inputs.mail import is_mail, mail_passages
from ngram.inputs.rows import Opened, passage_blocks

HEADER = "From: Ann <ann@example.org>\nTo: bob@example.org\nDate: Wed, 4 Mar 2026 09:15:00 +0000\n"
HTML = "Content-Type: text/html\n"
SIGNED = f"{HEADER}\nFirst body\n-- \nAnn Lee\n"
ENCODED = f"{HEADER}Content-Transfer-Encoding: base64\n\nU2Vjb25kIGJvZHk=\n"
ATTACHING = (
    f'{HEADER}Content-Type: multipart/mixed; boundary="a"\n\n--a\n\nThird body\n'
    f"--a\nContent-Type: message/rfc822\n\n{HEADER}\nAttached\n--a--\n"
)
MESSAGES = [SIGNED, ENCODED, ATTACHING, f"{HEADER}\nPS: last body\n"] * 2
BODIES = ["First body", "Second body", "Third body", "PS: last body"] * 2
PLIST = '<?xml version="1.0"?>\n<!DOCTYPE plist PUBLIC "">\n<plist><key>flags</key></plist>\n'
STORES = {
    "bare": lambda message: f"From \n{message}",
    "dash": lambda message: f"From - Wed Mar 04 09:15:00 2026\n{message}\n",
    "takeout": lambda message: f"From 17@xxx Wed Mar 04 09:15:00 +0000 2026\n{message}\n",
    "cat": lambda message: message,
    "cat without line ends": lambda message: message.removesuffix("\n"),
    "cat with marks": lambda message: f"\ufeff{message}",
    "emlx": lambda message: f"{len(message):<10}\n{message}{PLIST}",
}


def passages(blocks):
    return [line.strip() for line in b"".join(blocks).decode().split("\n") if line.strip()]


def read(content, coverage=None):
    content = content.encode() if isinstance(content, str) else content
    return passages(
        passage_blocks(mail_passages(Opened("t", iter([content]), coverage=coverage or Coverage())))
    )


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("store", STORES)
def test_every_body_is_read_however_messages_are_stored(tmp_path, store, line_end):
    content = "".join(map(STORES[store], MESSAGES)).replace("\n", line_end)
    (tmp_path / "Inbox").write_bytes(content.encode())
    assert passages(find_files(tmp_path / "Inbox")[0].read()) == BODIES


@given(st.sampled_from(list(STORES)), st.integers(1, 200))
def test_blocks_may_end_anywhere(store, size):
    content = "".join(map(STORES[store], MESSAGES)).replace("\n", "\r\n").encode()
    blocks = (content[at : at + size] for at in range(0, len(content), size))
    assert list(mail_passages(Opened("t", blocks))) == BODIES


def test_a_damaged_message_does_not_swallow_the_next():
    unclosed = f"{HEADER}Content-Type: multipart/mixed; boundary=a\n\nNo parts\n"
    imported = f"From \nX-Mozilla-Status: 0001\n>From ann@example.org\n{SIGNED}"
    assert read(unclosed + ENCODED + imported) == ["No parts", "Second body", "First body"]


def test_a_sentence_that_opens_with_from_is_no_envelope(tmp_path):
    content = f"From \n{HEADER}\nA film:\n\nFrom Russia with love\n"
    assert read(content) == ["A film:", "From Russia with love"]
    (tmp_path / "Inbox").write_bytes(content.encode())
    with closing(mailbox.mbox(tmp_path / "Inbox")) as box:  # which is why it is not used
        assert not any("Russia" in message.get_payload() for message in box)


@pytest.mark.parametrize(
    "part",
    [
        f"Content-Type: message/rfc822\n\nFrom \n{HEADER}\nAttached\n",
        f"Content-Disposition: attachment\n\nA log\n\n{HEADER}\nPasted\n",
    ],
)
def test_a_header_within_a_part_begins_no_message(part):
    parts = f"--a\n\nFirst body\n--a\n{part}--a\nContent-Type: image/png\n\niVBORw0K\n--a--\n"
    first = f"From \n{HEADER}Content-Type: multipart/mixed; boundary=a\n\n{parts}"
    assert read(first + ENCODED) == BODIES[:2]


def test_a_header_that_a_server_broke_gives_no_words():
    content, coverage = f"Status: O\nReceived: by a\nbroken line\n{ENCODED}", Coverage()
    assert is_mail(content)
    assert read(content, coverage) == ["Second body"]
    assert (coverage.read, coverage.left_out) == (1, 0)


def test_joined_messages_need_no_date():
    assert read("From: ann@example.org\nSubject: Tea\n\nHello\n" * 2) == ["Hello"] * 2


def test_a_last_word_may_run_into_the_next_header():
    assert read(f"{HEADER}\nHelloMIME-Version: 1.0\n{HEADER}\nBye") == ["Hello", "Bye"]


def test_a_maildir(tmp_path):
    box = mailbox.Maildir(tmp_path / "box")
    for message in MESSAGES:
        box.add(message)
    found = [text for file in find_files(tmp_path / "box") for text in passages(file.read())]
    assert sorted(found) == sorted(BODIES)


@pytest.mark.parametrize(
    "appended",
    [
        "On Wed, Mar 4, 2026 at 9:15 AM, Bob wrote:",
        "On March 4, 2026, Bob wrote:",
        "On Wed, 4 Mar 2026 at 09:15, Bob <\nbob@example.org> wrote:",
        "Am Mi., 4. März 2026 um 09:15 Uhr\nschrieb Bob Maier <\nbob@example.org>:",
        "Am 04.03.26 um 09:15 schrieb Bob:",
        "Bob Maier <bob@example.org> schrieb am Mi., 4. März 2026,\n09:15:",
        "On Tuesday, Bob wrote:",
        "On Mar 4, bob wrote:",
        "On Wed, 4 Mar 2026, bob.m_42 wrote:",
        "On Sep 4, Émile wrote:",
        "On Wed, Mar 4, Bob Maier\n<bob@example.org>\nwrote:",
        "On Mar 4, 2026 you wrote:",
        "   De : Bob\n   Envoyé le :mercredi 4 mars 2026",
        "Sent from my Pixel 8\nOutlook für Android herunterladen\n\nOn 4 March, Bob wrote:",
        "--\nAnn Lee\nDirector\n\nOn 4 March, Bob wrote:",
        "Le mer. 4 mars 2026 à 09:15, Bob a\nécrit\xa0:",
        "ср, 4 мар. 2026 г. в 09:15, Боб <bob@example.org>:",
        "2026年3月4日(水) 9:15 Bob <bob@example.org>:",
        "From: Bob <bob@example.org>\nDate: Wednesday, 4 March 2026 at 09:15\nTo: Ann",
        "From: Bob\nDate: Wednesday, 4 March 2026 at 09:15\nTo: Ann\nSubject: Lunch",
        "Get Outlook for Android<https://example.org>\n________\nFrom: Bob\nSent: Monday",
        "Von meinem iPhone gesendet\n\nVon: Bob\nGesendet: Montag",
        "Date: Wed, 4 Mar 2026\nSubject: Lunch\nFrom: bob@example.org",
        f"-------- Original Message --------\n{HEADER}",
    ],
)
def test_only_the_senders_text_is_read(appended):
    body = f"Yes, gladly\n\n{appended}\n\nShall we meet?\n"
    assert read(f"{HEADER}\n{body}") == ["Yes, gladly"]
    page = body.replace("<", "&lt;").replace("\n", "<br>")
    assert read(f"{HEADER}{HTML}\n{page}") == ["Yes, gladly"]


def test_answers_between_quotations_are_kept():
    header = "Am 5. Mai 2026 passt\nAm 04.03.2026 um 09:15 schrieb\nBob:\n"
    plain = f"{HEADER}\n{header}\n> Tea?\nYes\n> Cake?\n\nNo\n"
    assert read(plain) == ["Am 5. Mai 2026 passt", "Yes", "No"]
    page = (
        "<div>Bob wrote:</div><blockquote>Tea?</blockquote>Yes<blockquote>Cake?</blockquote>No"
        '<div class="gmail_signature">Ann Lee</div>'
    )
    assert read(f"{HEADER}{HTML}\n{page}") == ["Yes", "No"]


@pytest.mark.parametrize(
    "text",
    [
        "On 4 July 1776, Jefferson wrote:",
        "On 3 May 2019, the court wrote:",
        "On Mar 4, she wrote:",
        "On May 4, someone wrote:",
        "On Mar 4, my sister wrote:",
        "On Monday, grandma wrote:",
        "Send this to Bob <bob@example.org>:",
        "The plan for 4 March 2026 at 9:15:",
        "From: London\nDate: 4 March\nTo: Paris",
        "From here on\nNote: we walk",
        "Sent from my desk, since my phone is flat",
        "Get Mail working",
        "-Ann",
        "- tea\n- milk",
        "Thanks, that helps.",
        "--\nAnn Lee is coming.",
        "On Monday, Bob and I met.",
    ],
)
def test_what_only_resembles_a_header_is_kept(text):
    assert read(f"{HEADER}\nHello\n{text}\nBye\n") == ["Hello", *text.split("\n"), "Bye"]


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("windows-874", "cp874", "สวัสดี"),
        ("gbk", "gb18030", "你好𠀀"),
        ("x-sjis", "cp932", "①お茶"),
        ("iso-8859-9", "cp1254", "“çay”"),
        ("iso-2022-kr", "iso2022_kr", "안녕"),
        ("utf-7", "utf-7", "café"),
    ],
)
def test_charsets_are_read_as_their_labels_say(tmp_path, label, codec, text):
    header = f"Content-Type: text/plain; charset={label}\nContent-Transfer-Encoding: base64\n"
    assert read(f"{HEADER}{header}\n{base64.b64encode(text.encode(codec)).decode()}") == [text]
    if codec not in ("iso2022_kr", "utf-7"):
        page = f'<html><meta charset="{label}"><p>{text}'.encode(codec)
        (tmp_path / "t.html").write_bytes(page)
        assert passages(find_files(tmp_path / "t.html")[0].read()) == [text]
        assert read(f"{HEADER}{HTML}\n".encode() + page) == [text]


def test_a_bad_message_is_named_and_the_others_are_read():
    bad, coverage = f"{HEADER}\nчай\n".encode("koi8-r"), Coverage()
    with pytest.warns(InputWarning, match="message 2 is not valid utf-8"):
        assert read(SIGNED.encode() + bad + ENCODED.encode(), coverage) == BODIES[:2]
    assert (coverage.read, coverage.left_out, coverage.unit) == (2, 1, "messages")
    with pytest.raises(InputError, match="--encoding"):
        read(bad)


def test_a_saved_page_keeps_its_quotations():
    saved = (
        "From: <Saved by Blink>\nMIME-Version: 1.0\nContent-Type: multipart/related; boundary=a\n\n"
        f"--a\n{HTML}Content-Location: https://example.org/\n\n"
        "<p>Ann wrote:<blockquote>Tea</blockquote>\n--a\nContent-Type: text/css\n\np {}\n--a--\n"
    )
    assert is_mail(saved)
    assert read(saved) == ["Ann wrote:", "Tea"]


def test_text_without_a_header_is_one_body():
    assert read("Hello Bob\n> Tea?\nYes\n") == ["Hello Bob", "Yes"]


@pytest.mark.parametrize(
    "between",
    [
        "On Mon, 4 Mar 2024, Bob <bob@example.org> wrote:\n| old text\n",
        "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA1\n",
        "-----BEGIN PGP SIGNATURE-----\nVersion: 1\n\niQEcBA+/\n=ab\n-----END PGP SIGNATURE-----",
        f"{'_' * 47}\ntea mailing list\ntea@example.org\nhttps://example.org/listinfo/tea",
        "begin 644 a.gif\nM1TE&.#EA\n`\nend",
        f"{'-' * 14} next part {'-' * 14}\nAn HTML attachment was scrubbed...\nURL: <a.html>",
    ],
)
def test_the_senders_lines_are_read_around_what_is_not_theirs(between):
    assert read(f"{HEADER}\nAbove.\n\n{between}\n\nBelow.\n") == ["Above.", "Below."]


@pytest.mark.parametrize(
    ("attributes", "is_own"),
    [
        ('style="margin:0 0 0 40px;border:none"', True),
        ('style="margin: 0px 0px 0px 40px; border: none; padding: 0px"', True),
        ('style="border:none;border-left:solid #ccc 1pt"', False),
        ('type="cite" style="border:none"', False),
        ("", False),
    ],
)
def test_an_indented_paragraph_is_no_quotation(attributes, is_own):
    header = "From: a@example.org\nContent-Type: text/html\n\n"
    body = f"<p>Hello</p><blockquote {attributes}>Indented.</blockquote>"
    assert read((header + body).encode()) == ["Hello", "Indented."][: 1 + is_own]
