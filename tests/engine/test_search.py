import random

from migrator.search import Words


def test_exactly_the_words_that_occur_are_found():
    generator = random.Random(2)

    def text(shortest, longest):
        return bytes(generator.choices(b"abc\n", k=generator.randint(shortest, longest)))

    for _ in range(300):
        words, data = [text(3, 7) for _ in range(generator.choice([0, 3, 40, 400]))], text(0, 60)
        assert Words(words).found_in(data) == {word for word in words if word in data}
