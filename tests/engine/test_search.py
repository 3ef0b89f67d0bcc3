import random

from migrator.search import Words


def test_exactly_the_words_that_occur_are_found():
    generator = random.Random(2)

    def text(shortest, longest):
        return bytes(generator.choices(b"abc\n", k=generator.randint(shortest, longest)))

    for _ in range(300):
        words, data = [text(3, 7) for _ in range(generator.choice([0, 3, 40, 400]))], text(0, 60)
        assert Words(words).found_in(data) == {word for word in words if word in data}


def test_each_place_of_each_word_is_found():
    assert sorted(Words([b"aa", b"aab", b"z"]).starts_in(b"aaab.aa")) == [0, 1, 1, 5]


def test_words_cover_those_that_contain_them():
    assert Words([b"warp", b"shfl"]).covers(Words([b"warp_size", b"__shfl"]))
    assert not Words([b"warp_size"]).covers(Words([b"warp"]))
