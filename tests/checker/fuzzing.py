"""Fuzzes every rule from its stored sample: it must accept no claim that is known to be false, and
not crash.
"""

import copy
import json
import math
from contextlib import suppress
from dataclasses import replace

import quantics as qu
from quantics.checker.certificate import Certificate, check_certificate
from quantics.checker.claims import AT_LEAST, AT_MOST, IS, Claim
from quantics.checker.outcomes import Failure, FailureKind, check_step
from quantics.checker.rule import Proof, load_all_rules, load_rule
from quantics.core.decomposition import Decomposition
from quantics.core.element import Element
from quantics.core.multilinear import compute_direct_sum
from quantics.core.pair import Pair
from quantics.core.space import Space, convert_to_space
from quantics.objects.families import sample_decomposition
from tests.checker import known_values
from tests.checker.known_values import find_known_range, is_known_false
from tests.checker.samples import load_sample_steps
from tests.lower_bounds import apply_random_basis_change, assume_claim

RULE_IDS = list(load_all_rules())
SPACES = [convert_to_space(text) for text in [*known_values.SPACES, *known_values.OTHER_SPACES]]
JSON_VALUES = [None, 0, 1, -1, 3, 10**30, "0", "-1", "x", "R", "C", "<=", ">=", [], {}, 1.5, True, {"ref": 0}]
MAX_PLANTED_DIMENSION = 200


def mutate_witness_value(value, random):
    """Return `value` with one part changed, and its type kept."""
    if isinstance(value, bool) or not isinstance(value, int | list | tuple | str):
        return value
    if isinstance(value, int):
        return random.choice([value - 1, value + 1, random.randrange(-1, 9)])
    if isinstance(value, str):
        words = value.split()
        return " ".join(random.choice([word] * 4 + ["0", "1", "2", "-1", "x", ""]) for word in words)
    items = list(value)
    if items:
        index = random.randrange(len(items))
        mutated = mutate_witness_value(items[index], random)
        items[index : index + 1] = random.choice([[mutated]] * 4 + [[], [items[index]] * 2])
    return items


def list_true_premises(subject):
    """Return the strongest true claims about the space `subject`, as assumed proofs."""
    claims = []
    for quantity, field in [
        *(("maximal_rank", field) for field in "RC"),
        ("generic_rank", "C"),
        ("largest_typical_rank", "R"),
    ]:
        bounds = find_known_range(Claim(quantity, subject, field, AT_LEAST, 0))
        claims += [
            Claim(quantity, subject, field, relation, value)
            for relation, value in zip((AT_LEAST, AT_MOST), bounds, strict=True)
            if value < math.inf
        ]
    return list(map(assume_claim, claims))


def build_false_claim(claim):
    """Return `claim` with the false value that is nearest to the truth, or None if no value is known."""
    lower, upper = find_known_range(claim)
    if claim.relation == IS:
        return replace(claim, value=not lower) if lower == upper else None
    value = upper + 1 if claim.relation == AT_LEAST else lower - 1
    return replace(claim, value=value) if 0 <= value < math.inf else None


def draw_false_claim(rule, step, random):
    """Return a false claim that `rule` may conclude, near that of `step`, or None."""
    claim = step.claim
    conclusions = [text.split() for text in rule.concludes]
    quantity, relation = random.choice(conclusions)
    if isinstance(claim.subject, Space):
        subject = random.choice([claim.subject, random.choice(SPACES)])
        terms = random.choice([claim.terms or 1, random.randrange(1, 10)])
        if quantity == "identifiable" and random.random() < 0.7:
            name, terms = random.choice(list(known_values.IDENTIFIABLE))
            subject = convert_to_space(name)
        takes_terms = quantity in ("secant_dimension", "identifiable", "typical_rank")
        field = random.choice([claim.field] * 3 + ["R", "C"])
        return build_false_claim(Claim(quantity, subject, field, relation, 0, terms if takes_terms else None))
    if isinstance(claim.subject, Pair):
        return draw_false_pair_claim(replace(claim, quantity=quantity), random)
    if claim.relation == IS:
        # The sample proves the opposite.
        return replace(claim, value=not claim.value)
    if quantity == "cactus_rank":
        return build_false_claim(replace(claim, quantity=quantity, relation=relation))
    if quantity not in ("rank", "border_rank") or not isinstance(claim.subject, Element):
        return None
    space, field = claim.subject.space, random.choice([claim.field, claim.field, "R", "C"])
    if relation == AT_LEAST and space.dimension <= MAX_PLANTED_DIMENSION and random.random() < 0.4:
        term_count = max(1, claim.value - 1)
        terms = sample_decomposition(space, term_count, size=1, rng=random.randrange(1000))
        return Claim(quantity, terms.expand(), field, relation, term_count + 1)
    subject = random.choice([claim.subject, claim.subject, random.choice(known_values.ELEMENTS)[0]])
    return build_false_claim(Claim(quantity, subject, field, relation, 0))


def draw_false_pair_claim(claim, random):
    """Deny that a change of basis is an isomorphism, or assert that a larger tensor is a degeneration."""
    element = random.choice(claim.subject)
    if claim.value:
        return replace(claim, subject=Pair(element, compute_direct_sum(element, element)))
    return replace(claim, subject=Pair(element, apply_random_basis_change(element, random.randrange(1000))))


def draw_nonunique_claim(step, random):
    """Return the false claim that the terms of `step`, with one of them repeated, are unique."""
    terms = step.claim.subject
    summands = [*terms.summands[:-1], random.choice(terms.summands[:-1] or terms.summands)]
    repeated = type(terms).build_unchecked(terms.frame, summands * (1 + (len(summands) == 1)))
    return replace(step.claim, subject=repeated, value=True)


def fuzz_false_claims(rule_id, attempt_count, random):
    """Return the number of false claims that were drawn. The rule must reject each."""
    rule, false_count = load_rule(rule_id), 0
    steps = load_sample_steps()[rule_id][:3]
    for _ in range(attempt_count):
        step = random.choice(steps)
        is_about_terms = isinstance(step.claim.subject, Decomposition) and step.claim.quantity == "unique"
        if is_about_terms and random.random() < 0.6:
            claim = draw_nonunique_claim(step, random)
        elif (claim := draw_false_claim(rule, step, random)) is None:
            continue
        witness = {
            key: claim.subject if value is step.claim.subject else value
            for key, value in step.witness.items()
        }
        if witness and random.random() < 0.6:
            key = random.choice(list(witness))
            witness[key] = mutate_witness_value(witness[key], random)
        premises = list(step.premises)
        if isinstance(claim.subject, Space):
            premises += list_true_premises(claim.subject)
        elif random.random() < 0.3:
            other_steps = random.choice(list(load_sample_steps().values()))
            premises[:1] = random.choice([[], other_steps[:1]])
        outcome = check_step(rule, claim, premises, witness)
        assert isinstance(outcome, Failure), (claim, witness)
        assert outcome.kind != FailureKind.INTERNAL_ERROR, (outcome.cause, str(claim), witness)
        false_count += 1
    return false_count


def generate_json_positions(data):
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from generate_json_positions(data[key])


def fuzz_json(rule_id, attempt_count, random):
    original = Certificate(load_sample_steps()[rule_id][:1]).to_json()
    for _ in range(attempt_count):
        data = copy.deepcopy(original)
        part = random.choice([data, data["steps"][-1], data["steps"][-1]])
        container, key = random.choice(list(generate_json_positions(part)))
        if random.random() < 0.1:
            del container[key]
        else:
            container[key] = random.choice(
                [*JSON_VALUES, *[mutate_witness_value(container[key], random)] * 12]
            )
        outcomes = []
        with suppress(qu.InputError):
            outcomes = check_certificate(data)
        for outcome in outcomes:
            if isinstance(outcome, Proof):
                assert not is_known_false(outcome.claim), json.dumps(data)
            else:
                assert outcome.kind != FailureKind.INTERNAL_ERROR, (outcome.cause, data["steps"][-1])
