"""What the page learns and what it never does, and the personal panel."""

import pytest
from browsing import PHONE, box, first, keys, needs_chromium, put, second_tab, shows
from playwright.sync_api import expect
from serving import eventually

pytestmark = needs_chromium


@pytest.fixture
def learned(own_page, own_server):
    """A function that gives the sentences learned so far, once every earlier one is answered."""
    answers = []
    own_page.context.on("response", lambda got: got.url.endswith("/learn") and answers.append(got))

    def sentences():
        own_page.wait_for_timeout(0)  # lets events in
        sent = {each.request.post_data_json["id"]: each.request.post_data_json for each in answers}
        return [  # a known id gets its old answer, which the browser drops at a reload
            fields["text"][start:end]
            for fields in sent.values()
            for start, end in own_server.post("/learn", json=fields).json()["sentences"]
        ]

    def learned(page=own_page):
        box(page).focus()
        keys(page, "{Mod+End}\nThe end\n")
        return eventually(lambda: "The end" in (found := sentences()) and [found[:-1]])[0]

    return learned


def words(server):
    return server.get("/words").json()["words"]


def pause(page, paused=True):
    page.get_by_role("switch").set_checked(paused)
    box(page).focus()


def paste(page, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    keys(page, "{Mod+v}")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_each_sentence_is_learned_once(own_page, learned):
    page = own_page
    keys(page, "Dr. Oak paid 3.50 today. {Backspace}{Backspace}. {Mod+a}{Delete}{Mod+z}{End}")
    keys(page, '"😀 On to Kellynch!" i want to sl{Tab}. {Mod+z}{Mod+Shift+z}No stop\nThe finish!')
    box(page).blur()
    expect(page.locator("#words")).to_contain_text("finish")
    assert learned() == [
        "Dr. Oak paid 3.50 today.",
        '"😀 On to Kellynch!"',
        "i want to sleep.",
        "No stop",
        "The finish!",
    ]


@pytest.mark.parametrize("origin", ["paused", "pasted"])
def test_paused_and_pasted_text_is_never_learned(own_page, learned, origin):
    page = own_page

    def write(text):
        if origin == "pasted":
            return paste(page, text)
        pause(page)
        keys(page, text)
        pause(page, False)

    write("A secret here. ")
    keys(page, "{Mod+a}A{Mod+z}{End}Mine. {Mod+a}{Delete}{Mod+z}{Mod+Shift+z}{Mod+z}{End}")
    write("slee")
    keys(page, "{Tab}. Half ")
    write("hidden")
    shows(page, "A secret here. Mine. Sleep. Half hidden|")
    page.reload()
    box(page).focus()
    keys(page, ". Also mine. {Mod+a}{Mod+x}{Mod+v}")
    assert learned() == ["Mine.", "Also mine."]


def test_composed_text_is_learned_once_committed_and_whole_words_are_not(own_page, learned):
    session = own_page.context.new_cdp_session(own_page)
    for spelling, text in [("jin.", "今天"), ("hao", "好。")]:
        fields = {"text": spelling, "selectionStart": 3, "selectionEnd": 3}
        session.send("Input.imeSetComposition", fields)
        own_page.keyboard.insert_text(text)
    expect(own_page.locator("#words")).to_contain_text("好")
    own_page.keyboard.insert_text("From a clipboard. ")
    assert learned() == ["今天好。"]


def test_paused_text_does_not_outlive_its_tab(own_page):
    page = own_page
    page.route("**/learn", lambda route: route.abort())
    keys(page, "Open. ")
    pause(page)
    keys(page, "Zanzibar. ")
    pause(page, False)
    keys(page, "Plain. ")
    page.reload()
    shows(page, "Open. Zanzibar. Plain. |")
    kept = page.evaluate("JSON.stringify(localStorage)")
    assert "Plain" in kept
    assert "Zanzibar" not in kept


def test_sentences_in_mid_text_are_learned_whole(own_page, own_server, learned):
    put(own_page, "|\nOld text. More of it.")
    keys(own_page, "Above it. Second one.\nThird{Mod+End}" + "{ArrowLeft}" * 12)
    keys(own_page, " Mail bob.smith@example.org now. ")
    assert learned() == ["Above it.", "Second one.", "Mail bob.smith@example.org now."]
    assert not {"bob", "smith", "example"} & set(words(own_server))


def test_a_last_sentence_is_learned_when_it_is_cut_or_the_page_goes(own_page, own_server):
    page = own_page
    keys(page, "Cut Lyme.{Mod+a}{Mod+x}Mistkae.{Backspace}{Mod+a}Reload Bath.")
    page.reload()
    eventually(lambda: {"Lyme", "Bath"} <= set(words(own_server)))
    box(page).focus()
    keys(page, " Leave Exeter.")
    page.goto(f"{own_server.url}/health")
    page.go_back()
    eventually(lambda: "Exeter" in words(own_server))
    assert "Mistkae" not in words(own_server)


def test_a_failed_lesson_is_sent_again_and_counts_once(own_page, own_server):
    page = own_page

    def lose_the_answer(route):
        own_server.post("/learn", json=route.request.post_data_json)
        route.abort()

    page.route("**/learn", lose_the_answer)
    keys(page, "To Uppercross. To Winthrop. {Mod+a}i want to ")
    expect(first(page)).to_have_text("go")
    expect(page.get_by_role("alert")).to_contain_text("not learned yet")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("not learned yet")
    page.unroute("**/learn")
    expect(page.locator("#words")).to_contain_text("Winthrop")
    expect(page.get_by_role("alert")).to_be_hidden()
    # A second use would have it offered.
    assert "Uppercross" in words(own_server)
    assert "Uppercross" not in own_server.post("/complete", json={"text": "Upperc"}).text


def test_two_tabs_agree(own_page, learned):
    page, other = own_page, second_tab(own_page)
    keys(other, "i want to ")
    expect(first(other)).to_have_text("go")
    keys(page, "We go. ")
    expect(other.locator("#words")).to_contain_text("go")
    button(page, "Block go").click()
    expect(first(other)).to_have_text("eat")
    expect(button(other, "Unblock go")).to_be_visible()
    pause(page)
    expect(other.get_by_role("switch")).to_be_checked()
    keys(other, "hide. ")
    other.reload()
    pause(other, False)
    expect(page.get_by_role("switch")).not_to_be_checked()
    assert learned(other) == ["We go."]


def test_forgetting_takes_one_word_and_offers_no_false_undo(own_page, own_server):
    page = own_page
    keys(page, "I saw the Musgroves and Anne in the morning. ")
    expect(page.locator("#words bdi")).to_have_count(8)
    assert set(page.locator("#words bdi").all_inner_texts()[:3]) == {"Musgroves", "and", "Anne"}
    before = set(words(own_server))
    button(page, "Forget Musgroves").hover()
    page.mouse.down()
    page.mouse.up()
    expect(page.locator("#words bdi")).to_have_count(7)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(page.locator("#changed")).to_have_text("Forgot “Musgroves”.")
    expect(button(page, "Undo this change")).to_be_hidden()
    assert set(words(own_server)) == before - {"Musgroves"}
    button(page, "Forget Anne").press("Enter")
    expect(page.locator("#outcome")).to_be_focused()


def test_forget_names_what_else_would_go_and_spares_shortcuts(own_page, own_server):
    page, changed = own_page, own_page.locator("#changed")
    for shortcut in ("addr", "addr2", "work-addr"):
        own_server.post("/add", json={"word": "Quux Road", "shortcut": shortcut})
    keys(page, "See Quux and Quuxes. ")
    button(page, "Forget Quux").click()
    expect(changed).to_contain_text("also erases “Quuxes”")
    assert {"Quux", "Quuxes"} <= set(words(own_server))
    button(page, "Forget them all").click()
    expect(changed).to_contain_text("still in these shortcuts: “addr”, “addr2”, “work-addr”")
    assert not {"Quux", "Quuxes"} & set(words(own_server))
    button(page, "Forget addr").click()
    expect(page.locator("#shortcuts bdi:first-child")).to_have_text(["addr2", "work-addr"])


def test_undo_restores_what_was_there(own_page, own_server):
    page, changed = own_page, own_page.locator("#changed")
    own_server.post("/add", json={"word": "on my way", "shortcut": "omw"})
    for shortcut in ("OMW", "omw", "new"):
        save_shortcut(page, shortcut, "oh my word")
        button(page, "Undo this change").click()
        expect(changed).to_have_text("Undone.")
        assert own_server.get("/words").json()["shortcuts"] == {"omw": "on my way"}
    own_server.post("/block", json={"word": "go"})
    page.get_by_label("Find or add a word").fill("go")
    button(page, "Block").click()
    expect(changed).to_have_text("Blocked “go”.")
    expect(button(page, "Undo this change")).to_be_hidden()


def test_a_click_lands_although_leaving_the_box_changes_the_list(own_page):
    page = own_page
    keys(page, "we go. On to Lyme.")
    button(page, "Block go").hover()
    with page.expect_response("**/words"):
        page.mouse.down()
    page.mouse.up()
    expect(button(page, "Unblock go")).to_be_visible()
    expect(page.locator("#words")).to_contain_text("Lyme")


def test_finding_adding_blocking_and_shortcuts(own_page, own_server):
    page, find = own_page, own_page.get_by_label("Find or add a word")
    keys(page, "i want to ")
    find.fill("Upper")
    find.press("Enter")
    find.fill("go")
    button(page, "Block").click()
    expect(first(page)).to_have_text("eat")
    button(page, "Undo this change").click()
    expect(first(page)).to_have_text("go")
    find.fill("two words")
    button(page, "Add").click()
    expect(page.locator("#changed")).to_contain_text("not one word")
    find.fill("Uppercross")
    button(page, "Add").click()
    expect(button(page, "Forget Uppercross")).to_be_visible()
    assert words(own_server) == ["Uppercross"]

    find.clear()
    save_shortcut(page, "omw", "on <b>my</b> way")
    expect(page.locator("#shortcuts")).to_contain_text("on <b>my</b> way")
    put(page, "omw|")
    expect(button(page, "on <b>my</b> way, shortcut")).to_be_visible()
    keys(page, "{Tab}")
    shows(page, "on <b>my</b> way |")
    button(page, "Forget omw").click()
    expect(page.locator("#shortcuts li")).to_have_count(0)
    button(page, "Undo this change").click()
    expect(page.locator("#shortcuts li")).to_have_count(1)


def save_shortcut(page, shortcut, phrase):
    page.get_by_role("textbox", name="Shortcut").fill(shortcut)
    page.get_by_label("Its phrase").fill(phrase)
    keys(page, "{Enter}")


def is_seen_under(page, control):
    outcome = page.locator("#outcome")
    expect(outcome).to_be_in_viewport(ratio=0.99)
    return 0 < outcome.bounding_box()["y"] - control.bounding_box()["y"] < 60


@pytest.mark.parametrize("width", [390, 1000])
def test_an_outcome_is_seen_beside_its_control_however_long_the_lists(visit, own_server, width):
    for letter in "abcdefghijklmnopqrst":
        own_server.post("/add", json={"word": f"Zor{letter}{letter}"})
        own_server.post("/add", json={"word": "on my way", "shortcut": f"om{letter}"})
    page = visit(own_server, viewport={"width": width, "height": 380}, **PHONE)
    save_shortcut(page, "two words", "on my way")
    expect(page.locator("#changed")).to_contain_text("refused")
    assert is_seen_under(page, page.locator("#add-shortcut"))
    for name in ("words", "shortcuts"):
        rows = page.locator(f"#{name} li")
        rows.nth(15).get_by_role("button").last.click()
        expect(rows).to_have_count(19)
        expect(button(page, "Undo this change")).to_be_visible()
        assert is_seen_under(page, rows.nth(15))
        button(page, "Undo this change").click()
        expect(rows).to_have_count(20)


def test_a_new_shortcut_is_listed_whatever_the_search_box_holds(own_page):
    find, names = own_page.locator("#find"), own_page.locator("#shortcuts bdi:first-child")
    find.fill("Anne")
    save_shortcut(own_page, "omw", "on my way")
    expect(names).to_have_text(["omw"])
    find.fill("Lyme")
    expect(names).to_have_count(0)


def test_an_address_without_the_token_gets_a_page_that_says_so(browser, own_server):
    with browser.new_context() as context:
        page = context.new_page()
        for query in ("", "?token=of-an-earlier-start"):
            assert page.goto(f"{own_server.url}/{query}").status == 403
            expect(page.get_by_role("heading", name="This page needs its token")).to_be_visible()
            assert own_server.token not in page.content()


def test_fix_all_keeps_the_origin_of_each_character(own_page, learned):
    page = own_page
    paste(page, "See you in teh morning\n")
    keys(page, "We need to rest")
    paste(page, "\nThanks for the lovley evening")
    button(page, "Check").click()
    button(page, "Fix all").click()
    shows(page, "See you in the morning\nWe need to rest\nThanks for the lovely evening|")
    keys(page, "{ArrowUp}{End}\n")
    assert learned() == ["We need to rest"]
