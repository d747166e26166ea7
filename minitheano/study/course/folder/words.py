"""Attention that learns to spell, and invents dinosaurs. Run it with: python words.py

To have it invent something else, put other words into words.txt.
"""

from pathlib import Path

import numpy as np
from graph import arange, function, log, matrix, softmax, switch, tanh, vector
from pictures import heat_map, save, text
from spirals import RANDOM, adam, random_weights
from stability import stabilized
from transforms import vmap

WORDS = Path(__file__).with_name("words.txt").read_text("utf-8").split()
ALPHABET = [".", *sorted(set("".join(WORDS)))]  # a dot marks the start and the end of a word
LENGTH = max(map(len, WORDS)) + 1
WIDTH = 24  # how many numbers stand for one letter


def attention(queries, keys, values):
    """For one word, with a row of WIDTH numbers for each position. Returns two matrices.

    The first has, for each position, its mixture of the `values`. Row i of the second has the
    proportions of that mixture, which are 0 for the positions after i.
    """
    position = arange(queries.shape[0])
    scores = queries @ keys.T / WIDTH**0.5
    looks = softmax(switch(position[:, None] >= position, scores, -np.inf))
    return looks @ values, looks


def read(letters, E, P, Q, K, V, W, U):
    """For one word, which is a vector of at most LENGTH letters' numbers. Returns two matrices.

    Row i of the first has the probability of each letter to come after position i. The second is
    the attention's proportions.
    """
    h = E[letters] + P[: letters.shape[0]]
    mixed, looks = attention(h @ Q, h @ K, h @ V)
    return softmax(tanh((h + mixed) @ W) @ U), looks


def learner(weights):
    """`step(words)`, which gives the mean cross-entropy, and takes a step of Adam at the rate 0.01.

    `words` is an int64 matrix, with a word in each row. `weights` is the list that `read` needs.
    """

    def loss(word):
        p, _ = read(word[:-1], *weights)
        return -log(p)[arange(p.shape[0]), word[1:]].mean()

    words = matrix("words", "int64")
    cost = stabilized(vmap(loss)(words).mean())
    return function([words], cost, adam(cost, weights, 0.01))


def numbered(word):
    """The numbers of the letters of ".rex", for example."""
    return [*map(ALPHABET.index, word)]


if __name__ == "__main__":
    weights = [random_weights(rows, WIDTH) for rows in (len(ALPHABET), LENGTH, WIDTH, WIDTH, WIDTH)]
    weights += [random_weights(WIDTH, 96), random_weights(96, len(ALPHABET))]
    step, letters = learner(weights), vector("letters", "int64")
    predict = function([letters], read(letters, *weights))
    rows = np.array([numbered("." + word.ljust(LENGTH, ".")) for word in WORDS])

    def invented():
        word = "."
        while len(word) <= LENGTH and "." not in word[1:]:
            odds = predict(numbered(word))[0][-1] ** 1.5  # a higher power gives safer words
            word += RANDOM.choice(ALPHABET, p=odds / odds.sum())
        word = word.strip(".")
        return word.title() + "*" * (word in WORDS)

    pieces = [
        text("Dinosaurs, invented on an engine that I wrote (* marks a real one)", 580, 44, 26)
    ]
    for left, start, end in [(130, 0, 1), (370, 1, 50), (600, 50, 400)]:
        for _ in range(start, end):
            cost = step(RANDOM.permutation(rows)[:32])
        words = [invented() for _ in range(12)]
        print(f"After step {end} the cost is {cost:.2f}:", *words)
        pieces += [text(word, left, 100 + 29 * k, 19) for k, word in enumerate(words)]
        pieces.append(text(f"after step {end}", left, 465))
    word = "." + WORDS[0]
    looks = predict(numbered(word))[1]
    pieces.append(heat_map(looks, 780, 62, [[245, 90, 15], [247, 145, 45], [252, 215, 110]]))
    for k, letter in enumerate(word):
        middle = 360 * (k + 0.5) / len(word)
        pieces += [text(letter, 768, 67 + middle), text(letter, 780 + middle, 439)]
    save("words.svg", [*pieces, text("where each letter (row) looks (column)", 960, 465)])
