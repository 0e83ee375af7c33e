"""Each formula again, a loop at a time, sharing no code with the engine."""

import math
from collections import Counter


class Corpus:
    def __init__(self, texts):
        self.texts = texts
        self.bags = {id: Counter(text.split()) for id, text in texts.items()}
        self.N = len(texts)
        self.df = Counter(term for bag in self.bags.values() for term in bag)
        self.cf = sum(self.bags.values(), Counter())
        self.total = self.cf.total()

    def scores(self, query, score):
        terms = Counter(term for term in query.split() if term in self.df)
        return {id: score(terms, bag, id) for id, bag in self.bags.items() if terms & bag}


def bm25(c, query, k1, b):
    def score(terms, bag, id):
        total = 0
        for term in (term for term in terms.elements() if term in bag):
            idf = math.log(1 + (c.N - c.df[term] + 0.5) / (c.df[term] + 0.5))
            norm = k1 * (1 - b + b * bag.total() / (c.total / c.N))
            total += idf * bag[term] * (k1 + 1) / (bag[term] + norm)
        return total

    return c.scores(query, score)


def frequency(c, query):
    return c.scores(query, lambda terms, bag, id: sum(bag[term] for term in terms.elements()))


def likelihood(c, query, probability):
    def score(terms, bag, id):
        return sum(
            math.log(probability(bag[term], bag.total(), c.cf[term] / c.total))
            for term in terms.elements()
        )

    return c.scores(query, score)


def dirichlet(c, query, mu):
    return likelihood(c, query, lambda tf, length, p: (tf + mu * p) / (length + mu))


def jelinek_mercer(c, query, share):
    return likelihood(c, query, lambda tf, length, p: (1 - share) * tf / length + share * p)


def smart_vector(c, bag, text, letters, slope, alpha):
    vector = {}
    for term, tf in bag.items():
        first = {
            "n": tf,
            "l": 1 + math.log10(tf),
            "a": 0.5 + 0.5 * tf / max(bag.values()),
            "b": 1,
            "L": (1 + math.log10(tf)) / (1 + math.log10(bag.total() / len(bag))),
            "d": 1 + math.log10(1 + math.log10(tf)),
        }[letters[0]]
        others = c.N - c.df[term]
        second = {
            "n": 1,
            "t": math.log10(c.N / c.df[term]),
            "p": max(0, math.log10(others / c.df[term])) if others else 0,
        }[letters[1]]
        vector[term] = first * second
    pivot = sum(map(len, c.bags.values())) / c.N
    third = {
        "n": 1,
        "c": math.hypot(*vector.values()) or 1,
        "u": (1 - slope) * pivot + slope * len(bag),
        "b": len(text) ** alpha,
    }[letters[2]]
    return {term: weight / third for term, weight in vector.items()}


def tfidf(c, query, scheme, slope, alpha):
    def score(terms, bag, id):
        document = smart_vector(c, bag, c.texts[id], scheme[:3], slope, alpha)
        wanted = smart_vector(c, terms, query, scheme[4:], slope, alpha)
        return sum(weight * document.get(term, 0) for term, weight in wanted.items())

    return c.scores(query, score)
