"""What a personal model suggests."""

import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngram


@pytest.fixture(scope="module", params=["stupid-backoff", "kneser-ney"])
def reader(request, sample_files, tmp_path_factory):
    model = ngram.build(sample_files[0], smoothing=request.param)
    with ngram.Personal(model, tmp_path_factory.mktemp("reader") / "me.db") as personal:
        personal.learn_files(sample_files[1])
        personal.add("Kellynch")
        personal.block("to")
        yield personal


@pytest.mark.parametrize("text", ["", "i want to", "i want to ", "I want to E", "we need to est"])
def test_an_empty_file_gives_the_models_answers(me, want_model, text):
    assert me.rank(text, 9) == want_model.rank(text, 9)
    assert me.suggest(text, 9) == want_model.suggest(text, 9)
    assert me.probability("go", text) == want_model.probability("go", text)


def test_a_new_word_is_offered_from_its_second_use(me):
    me.learn("i want to goh")
    assert me.predict("i want to")[0] == "go"
    assert "goh" not in me.predict("i want to", 99) + me.complete("i want to goh", 99)
    me.learn("i want to goh")
    assert "goh" in me.predict("i want to")
    assert me.complete("i want to goh")[0] == "goh"


def test_a_blocked_word_never_returns(me, want_model, tmp_path):
    me.block("Go")
    me.close()
    with ngram.Personal(want_model, tmp_path / "me.db") as again:
        again.learn("i want to go\n" * 5)
        again.forget("go")
        assert again.predict("i want to") == ["eat", "sleep", "rest"]
        for text in ("", "i want to ", "i want to g", "i want to GO", "i want to ho", "to goo"):
            assert "go" not in map(str.lower, again.complete(text, 99))
        assert again.blocked() == ["go"]
        again.unblock("go")
        assert (again.predict("i want to")[0], again.blocked()) == ("go", [])


def test_k_words_come_back_however_many_are_blocked(sample_model, tmp_path):
    best, completions = sample_model.predict("of the", 33), sample_model.complete("a s", 99)
    with ngram.Personal(sample_model, tmp_path / "me.db") as me:
        for word in best[:30]:
            me.block(word)
        assert me.predict("of the") == best[30:]
        assert me.complete("a s") == [word for word in completions if word not in best[:30]][:3]


def test_unblocking_brings_back_what_was_learned(me):
    me.learn("to Lyme. to Lyme.")
    me.block("lyme")
    assert "Lyme" not in me.words() + me.complete("Ly") + me.complete("to lume")
    me.unblock("lyme")
    assert me.complete("to lume", 1) == ["Lyme"]


def test_queries_teach_nothing(me, tmp_path):
    before = (tmp_path / "me.db").read_bytes()
    for _ in range(100):
        me.predict("i want to juggle")
        me.complete("i want to juggle n")
    assert me.words() == []
    assert (tmp_path / "me.db").read_bytes() == before


def test_recent_use_beats_a_larger_old_count(me):
    me.learn("see you monday\n" * 10)
    me.learn("see you friday\n" * 7)
    assert me.predict("see you", 2) == ["friday", "monday"]


def test_the_text_being_typed_lifts_the_learned_words_in_it(me):
    me.learn("ask Anne. ask Mary. ask Anne. ask Mary.")
    assert me.probability("mary", "So ask") > me.probability("anne", "So ask")
    text = "I ask Anne, and ask Anne. So ask"
    assert me.probability("anne", text) > me.probability("mary", text)


def test_the_typists_spelling_is_kept(me):
    me.learn("my iPad broke. My iPad works. ask McCoy, or McCoy, or MCCOY. we Rest, we Rest")
    assert me.complete("ip", 1) == me.complete("my ip", 1) == ["iPad"]
    assert me.complete("ask mc", 1) == ["McCoy"]
    assert me.complete("ask MC", 1) == ["MCCOY"]
    assert me.complete("we re", 1) == ["Rest"]
    assert me.complete("so my", 1) == ["my"]


def test_an_added_word_is_offered_at_once_even_if_listed(tmp_path):
    model = ngram.build_from_lines(["the black cat"], block=["blorp"])
    with ngram.Personal(model, tmp_path / "me.db") as me:
        me.add("Blorp")
        assert me.suggest("the blo", 1)[0][::3] == ("Blorp", 4)
        assert me.suggest("the vlorp", 1)[0].kind == "correction"
        assert me.complete("the vlorp", correct=False) == []
        assert me.words() == me.added() == ["Blorp"]


@pytest.mark.parametrize("text", ["", " ", "two words", ",", ":D"])
def test_only_one_word_is_added_or_blocked(me, text):
    for change in (me.add, me.block):
        with pytest.raises(ngram.OptionError, match="one at a time"):
            change(text)


def test_it_survives_a_change_of_model(me, tmp_path):
    me.learn("we sail to Lyme with blorp\n" * 3)
    other = ngram.build_from_lines(["quite other words"], block=["blorp"], smoothing="kneser-ney")
    with ngram.Personal(other, tmp_path / "me.db") as moved:
        assert moved.predict("sail to", 1) == ["Lyme"]
        assert "blorp" not in moved.predict("lyme with", 99)


def test_a_block_covers_every_case_of_a_tokenized_model(tmp_path):
    model = ngram.build_from_lines(["to Go", "to go", "to GO", "to eat"], tokenized=True)
    with ngram.Personal(model, tmp_path / "me.db") as me:
        me.block("go")
        assert me.predict("to", 9) == ["eat", "to"]


@pytest.mark.parametrize("context", ["", "one of the", "he said,", "zzz"])
def test_probabilities_sum_to_one_and_the_search_is_exact(reader, context):
    probabilities = [reader.probability(word, context) for word in reader.vocabulary]
    assert sum(probabilities) == pytest.approx(1)
    everything = reader.rank(context, 10**9)
    assert [each.score for each in reader.rank(context, 5)] == [e.score for e in everything[:5]]
    scale = everything[0].score / reader.probability(everything[0].word, context)
    for each in everything[:50]:
        assert each.score == pytest.approx(scale * reader.probability(each.word, context))
    starting = [each.score for each in everything if each.word.lower().startswith("s")]
    assert [each.score for each in reader.suggest(context + " s", 5)] == starting[:5]


@given(st.text(max_size=30), st.integers(0, 6))
def test_any_text_gets_distinct_allowed_words(reader, text, k):
    assert len(reader.predict(text, k)) == k
    words = [word.lower() for word in reader.complete(text, k)]
    assert len(set(words)) == len(words) <= k
    assert not {"to", ",", "<s>", "</s>", "_unk_", "<unk>"} & set(words)


def test_learning_raises_accuracy_on_more_of_the_same(sample_files, tmp_path):
    model, lines = ngram.build(sample_files[0]), sample_files[1].read_text("utf-8").splitlines()
    (tmp_path / "rest.txt").write_text("\n".join(lines[300:]), "utf-8")
    with ngram.Personal(model, tmp_path / "me.db") as me:
        me.learn("\n".join(lines[:300]))
        before, after = (each.accuracy(tmp_path / "rest.txt", 800) for each in (model, me))
    assert after.top3 > before.top3
    assert after.keystroke_savings > before.keystroke_savings


def test_the_command(want_model, tmp_path):
    want_model.save(tmp_path / "f.ngram")

    def run(name, *arguments, text="", status=0):
        command = [sys.executable, "-m", "ngram", "personal", name, "-m", "f.ngram", *arguments]
        done = subprocess.run(
            command, cwd=tmp_path, input=text, capture_output=True, text=True, check=False
        )
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout

    assert "no such file" in run("forget", "me.db", "Lyme", status=1)
    run("learn", "me.db", "-", text="to Lyme\nto Lyme\n")
    run("block", "me.db", "go", "eat")
    run("unblock", "me.db", "eat")
    assert set(run("predict", "me.db", "i want to").split()) == {"eat", "Lyme", "sleep"}
    assert run("complete", "me.db", "-k", "1", "to ly") == "Lyme\n"
    run("forget", "me.db", "lyme")
    assert json.loads(run("words", "me.db", "--json")) == {"words": ["to"]}
    assert run("words", "me.db", "--blocked") == "go\n"
    run("add", "me.db", "C++", ".NET")
    assert run("words", "me.db", "--added") == ".NET\nC++\n"
    assert run("complete", "me.db", "-k", "1", "to C+") == "C++\n"
    assert "never stored" in run("add", "me.db", "bo@example.org", status=2)
