"""The evolutionary operators, on terms. Each returns new terms and leaves its parents alone."""

import math
from collections.abc import Mapping
from dataclasses import replace
from random import Random

from lsfe.evolution.proposers.builtin.derivation import Derivation, Grower, Terms, nodes_of, rounded
from lsfe.evolution.proposers.builtin.grammar import COSTS, FITS
from lsfe.evolution.proposers.builtin.grammar.rule import Rule

_EXTRAS = ("STRUCTURE", "SHAPE")
_SINGLE = ("CAPACITY", "FEATURES")


def invent(grower: Grower) -> Terms:
    """A score drawn from the grammar alone."""
    extras = [grower.grow(s) for s in _EXTRAS if grower.offers(s) and grower.random.random() < 0.6]
    features = [grower.grow("FEATURES")] if grower.offers("FEATURES") else []
    return _completed([grower.grow(*FITS), *extras, *features], grower)


def vary(terms: Terms, grower: Grower) -> Terms:
    """A first-generation child: a wider step than a mutation, as the seed is all there is."""
    # A seed's fit that comes with its own costs is seldom worth giving up.
    odds = 4 if terms[0].symbol == "EVIDENCE" else 1
    (change,) = grower.random.choices([_change_fit, _mix_fit], [1, odds])
    child = change(terms, grower) if grower.random.random() < 0.6 else terms
    return (
        mutate_structure(child, grower) if child is terms or grower.random.random() < 0.5 else child
    )


def mutate_structure(terms: Terms, grower: Grower) -> Terms:
    """Replace the fit or mix it with another, or replace a part, or add or drop a term."""
    changes = [_change_fit, _mix_fit, _change_part, _add_term, _drop_term]
    change = grower.random.choices(changes, [1, 4, 3, 2, 1])
    return _completed(change[0](terms, grower), grower)


def repair(terms: Terms, grower: Grower) -> Terms:
    """Replace the code that is not the grammar's. Failing that, the costs were likely too low."""
    if terms[0].rule.inherited:
        terms = [grower.grow(*FITS), *terms[1:]]
    else:
        terms = [*terms, grower.grow("CAPACITY")]
    return _completed([term for term in terms if not term.rule.inherited], grower)


def cross(first: Terms, second: Terms, grower: Grower) -> Terms:
    """Give one parent the other's mechanism or part, mix their fits, or share out their terms."""
    random = grower.random
    first, second = random.sample([first, second], 2)
    grafts = [
        (old, new)
        for old in nodes_of(first)
        for new in nodes_of(second)
        if old.symbol == new.symbol and old.phrase != new.phrase and old is not first[0]
    ]
    mixtures = [r for r in grower.rules if r.holes == (first[0].symbol, second[0].symbol)]
    news = [
        node
        for node in second[0].walk()
        if "MECHANISM" in node.rule.holes and node.parts[1].phrase not in first[0].phrase
    ]
    way = random.random()
    if news and first[0].symbol == "EVIDENCE" and random.random() < 0.7:
        mixture = random.choice(news)
        child = [replace(mixture, parts=(first[0], mixture.parts[1])), *first[1:]]
    elif way < 0.3 and grafts:
        old, new = random.choice(grafts)
        child = [term.replacing(old, new) for term in first]
    elif way < 0.55 and mixtures and first[0].phrase != second[0].phrase:
        child = [grower.apply(random.choice(mixtures), [first[0], second[0]]), *first[1:]]
    else:
        kept = [term for term in first[1:] if term.symbol == "FEATURES" or random.random() < 0.5]
        taken = [term for term in second[1:] if random.random() < 0.8]
        # A cost for parameters goes with the fit that it was made for.
        if first[0].symbol == "EVIDENCE":
            taken = [term for term in taken if term.symbol != "CAPACITY"]
        if not any(term.symbol in COSTS for term in (*kept, *taken)):
            kept = first[1:]
        child = [first[0], *kept, *taken]
    donors = {node.rule: node.constants for node in nodes_of(second)}
    return _completed([_blended(term, donors, random) for term in child], grower)


def nudged(constants: Mapping[str, float], random: Random) -> dict[str, float]:
    """New values, of the same sign, for some of the constants."""
    # A run cannot see the effect of a small step.
    spread = random.choice([0.5, 1.0])
    names = random.sample(list(constants), random.randint(1, min(3, len(constants))))
    return {
        name: rounded((constants[name] or 0.1) * math.exp(random.gauss(0, spread)))
        for name in names
    }


def _change_fit(terms: Terms, grower: Grower) -> Terms:
    fit = grower.grow(*FITS, keeping=_parts_to_keep(terms[0], grower))
    others = terms[1:]
    if fit.symbol == "EVIDENCE":
        others = [term for term in others if term.symbol != "CAPACITY"]
    return _completed([fit, *others], grower)


def _mix_fit(terms: Terms, grower: Grower) -> Terms:
    """A mixture keeps what a good fit can do, and gains the tables that another fit suits."""
    fit = terms[0]
    mixtures = [rule for rule in grower.rules if rule.holes[:1] == ("EVIDENCE",)]
    # A good fit already has most general evidence in it, and a mechanism is more often news.
    mixtures += [rule for rule in mixtures if "MECHANISM" in rule.holes] * 3
    if not mixtures or not (fit.symbol == "EVIDENCE" or fit.rule.inherited):
        return _change_part(terms, grower)
    kept = replace(fit, rule=replace(fit.rule, symbol="EVIDENCE")) if fit.rule.inherited else fit
    return [grower.apply(grower.random.choice(mixtures), [kept]), *terms[1:]]


def _change_part(terms: Terms, grower: Grower) -> Terms:
    parts = [part for part in nodes_of(terms)[1:] if grower.offers(part.symbol)]
    if not parts:
        return _add_term(terms, grower)
    old = grower.random.choice(parts)
    near = [rule for rule in grower.rules if rule.traits & old.rule.traits and rule is not old.rule]
    if near and grower.random.random() < 0.8:
        new = grower.apply(grower.random.choice(near))
    else:
        new = grower.grow(old.symbol, keeping=_parts_to_keep(old, grower))
    return [term.replacing(old, new) for term in terms]


def _add_term(terms: Terms, grower: Grower) -> Terms:
    symbol = grower.random.choice([symbol for symbol in _EXTRAS if grower.offers(symbol)])
    return [*terms, grower.grow(symbol)]


def _drop_term(terms: Terms, grower: Grower) -> Terms:
    """The rest is nudged too, as it would otherwise often be the parent's own parent."""
    costs = [term for term in terms if term.symbol in COSTS]
    # Without any cost a score joins everything.
    if not (spare := [term for term in terms[1:] if costs != [term]]):
        return _add_term(terms, grower)
    dropped = grower.random.choice(spare)
    return [_blended(term, {}, grower.random) for term in terms if term is not dropped]


def _parts_to_keep(node: Derivation, grower: Grower) -> list[Derivation]:
    """Mostly what evolution has already tuned stays, under the rule that takes the node's place."""
    return list(node.walk()) if grower.random.random() < 0.7 else []


def _blended(
    node: Derivation, donors: Mapping[Rule, Mapping[str, float]], random: Random
) -> Derivation:
    """The node with each constant moved a little, and towards a donor's with the same rule."""
    constants = {}
    for name, value in node.constants.items():
        other = donors.get(node.rule, {}).get(name, value)
        pull = (other / value) ** random.random() if value * other > 0 else 1
        constants[name] = rounded(value * pull * math.exp(random.gauss(0, 0.05)))
    parts = tuple(_blended(part, donors, random) for part in node.parts)
    return Derivation(node.rule, constants, parts)


def _completed(terms: Terms, grower: Grower) -> Terms:
    """No term twice, and one cost for parameters where the fit would reward every edge."""
    unique = {term.symbol if term.symbol in _SINGLE else term.phrase: term for term in terms}
    terms = list(unique.values())
    if terms[0].symbol == "LIKELIHOOD" and all(term.symbol != "CAPACITY" for term in terms):
        terms.append(grower.grow("CAPACITY"))
    return terms
