"""Rewrite a stored model's fields and mend its checksum. As a script, try many such files."""

import json
import random
import sys
from pathlib import Path

import numpy as np
from xxhash import xxh3_64

import ngram
from ngram.store._packing import pack, unpack

STORED = Path(__file__).parents[1] / "stored"


def sealed(content):
    return bytes(content[:-16]) + xxh3_64(content[:-16]).digest() + b"ngram-ok"


class Forgery:
    def __init__(self, content):
        start = 8 + int.from_bytes(content[:8], "little")
        header = json.loads(content[8:start])
        self.metadata = json.loads(header.pop("__metadata__")["ngram-predict"])
        body = bytearray(content[start:])
        self.sections = {name: body[slice(*each["data_offsets"])] for name, each in header.items()}
        self.tensors = {}  # replace what the header says of a section

    def fields(self, section):
        return np.frombuffer(self.sections[section], np.uint32)

    def level(self, trie, depth):
        """Of the first segment: views of its fields, its block index and its wide contexts."""
        fields = self.fields(f"tries.{trie}")
        own = fields[2 + 5 * depth : 7 + 5 * depth]
        nodes, header, wide, offset, _ = own.tolist()
        if header >> 16:
            return own, *self._tight_marks(f"tries.{trie}", nodes, header, wide, offset)
        stride = 1 if header >= 256 else 2  # a ranked level's index has the offsets alone
        index = stride * -(-nodes // 64)
        marks = fields[2 * offset :][: index + 2 * wide]
        return own, marks[:index].reshape(-1, stride), marks[index:].reshape(-1, 2)

    def _tight_marks(self, section, nodes, header, wide, offset):
        """Give the 32-bit fields of each group of the index, and the wide contexts."""
        data, blocks, parts = self.sections[section], -(-nodes // 64), 1 + (header & 255 > 35)
        groups, bits = -(-blocks // 16), (header >> 16 & 255) + (header >> 24)
        index = np.ndarray((groups, parts), np.uint32, data, 8 * offset, (4 * parts + 2 * bits, 4))
        end = 2 * offset + groups * parts + -(-blocks * bits // 32)
        return index, self.fields(section)[end:][: 2 * wide].reshape(-1, 2)

    def numbers(self, section):
        return unpack(bytes(self.sections[section])).tolist()

    def store(self, section, numbers):
        packed = pack(numbers)
        self.sections[section] = bytearray(packed + bytes(-len(packed) % 8))

    def content(self):
        tensors, offset = {}, 0
        for name, data in self.sections.items():
            offsets = [offset, offset + len(data)]
            tensors[name] = {"dtype": "U8", "shape": [len(data)], "data_offsets": offsets}
            tensors[name] |= self.tensors.get(name, {})
            offset += len(data)
        rest = {key: value for key, value in self.metadata.items() if key != "bytes"}
        preamble = f'{{"format":{rest.pop("format")},"bytes":'

        def head(size):
            text = f"{preamble}{size:16},{json.dumps(rest)[1:]}"
            layout = {"__metadata__": {"ngram-predict": text}} | tensors
            header = json.dumps(layout, separators=(",", ":")).encode()
            header += b" " * (-len(header) % 8)
            return len(header).to_bytes(8, "little") + header

        return sealed(head(len(head(0)) + offset) + b"".join(self.sections.values()))


def places(value):
    """Each (container, key) in some JSON. Long lists give only their start."""
    for key in list(value) if isinstance(value, dict) else range(min(len(value), 6)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def other_number(old, rng):
    return rng.choice([0, 1, 7, old + 1, old + 8, max(old - 1, 0), 2 * old, 2**31, 2**32 - 1])


def forge_metadata(forgery, rng):
    holder, key = rng.choice([each for each in places(forgery.metadata) if each[1] != "format"])
    old = holder[key]
    if rng.random() < 0.15:
        del holder[key]
    elif type(old) is bool:
        holder[key] = not old
    elif type(old) is int and rng.random() < 0.7:
        holder[key] = other_number(old, rng)
    else:
        odd = [None, -1, 2**63, 2**64, 0.5, "", "*", "arpa", "\ud800", "a\nb", [], {}, [0] * 7]
        holder[key] = rng.choice(odd)


def forge_section(forgery, rng):
    name = rng.choice(list(forgery.sections)[:-1])
    data = forgery.sections[name]
    if rng.random() < 0.2:
        del forgery.sections[name]
    elif name in ("words", "styles.irregular") or rng.random() < 0.6:
        forgery.sections[name] = data[: rng.choice([0, 8, 16, len(data) // 16 * 8, len(data) - 8])]
    elif not name.endswith(("first", "second")):  # it starts with a length, an offset or a word
        forgery.fields(name)[0] = other_number(int(forgery.fields(name)[0]), rng) % 2**32


def forge_array(forgery, rng):
    starts = ("words.", "exceptions.", "spellings.words", "mixture.c")
    name = rng.choice([each for each in forgery.sections if each.startswith(starts)])
    numbers = forgery.numbers(name) or [0]
    place = rng.randrange(len(numbers))
    numbers[place] = other_number(numbers[place], rng) if "spell" not in name else 2**31
    forgery.store(name, numbers)


def forge_trie(forgery, rng):
    names = [name[6:-10] for name in forgery.sections if name.endswith(".directory")]
    trie = rng.choice(names)
    header = forgery.fields(f"tries.{trie}")[:2]
    own, index, wide = forgery.level(trie, rng.randrange(header[1]))
    fields = rng.choice([header, own, own, own, index[:, -1], index[:, 0], wide.reshape(-1)])
    if len(fields):
        place = rng.randrange(len(fields))
        near = fields is header or fields is own
        new = other_number(int(fields[place]), rng) if near else rng.randrange(2**16, 2**32)
        fields[place] = new % 2**32


def use(path, folder):
    model = ngram.load(path)
    model.info()
    for text in ("", "i want to ", "of the ", "the co", "Thansk"):
        model.score(text) if model.info().get("units") else model.complete(text)
    model.score("I want to go to the zzz of the year.")
    if model.sources:
        model.identify("thanks for the follow")
    for action in (
        lambda: model.ngrams(1),
        lambda: model.export_arpa(folder / "out.arpa"),
        lambda: ngram.merge([path], threads=1),
    ):
        try:
            action()
        except ngram.NgramError as error:
            assert "\n" not in str(error)


def main(folder, seeds):
    """Print what became of each forgery. A crash shows in the exit status."""
    originals = [path.read_bytes() for path in sorted(STORED.glob("*.ngram"))]
    path = folder / "forged.ngram"
    for seed in seeds:
        rng = random.Random(seed)
        forgery = Forgery(rng.choice(originals))
        rng.choice([forge_metadata, forge_section, forge_array, forge_trie])(forgery, rng)
        path.write_bytes(forgery.content())
        print(seed, end=" ", flush=True)
        try:
            use(path, folder)
            print("answered")
        except ngram.ModelFileError as error:
            assert str(error).startswith(f"{path}: the model is malformed")
            assert str(error).isprintable()
            print("refused")


if __name__ == "__main__":
    main(Path(sys.argv[1]), range(*map(int, sys.argv[2:])))
