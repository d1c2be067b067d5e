"""Hides what is superseded or forgotten, and shows a superseded note's successor in its place."""

from collections import defaultdict
from collections.abc import Mapping

from recall.corpus.standing import Standing
from recall.search.ranking.results import Result
from recall.search.routes.candidates import Rankings
from recall.search.tuning import Tuning
from recall.store.index import Index
from recall.store.selection import Selection, selected_notes


def find_stand_ins(index: Index, standing: Standing, allowed: Selection, note_ids: set[int]) -> dict[int, int]:
    """Those of the notes that have a successor to show. It, too, must pass the filters."""
    successors = {note: new for note in note_ids & standing.hidden.keys() if (new := standing.stand_in(note))}
    passing = selected_notes(index, allowed, successors.values()) if successors else set()
    return {note: new for note, new in successors.items() if new in passing}


def without_hidden(rankings: Rankings, standing: Standing, stand_ins: Mapping[int, int]) -> Rankings:
    left_out = standing.hidden.keys() - stand_ins.keys()
    return {route: [each for each in found if each.note_id not in left_out] for route, found in rankings.items()}


def replace_superseded(results: list[Result], stand_ins: Mapping[int, int], tuning: Tuning) -> list[Result]:
    """A successor takes the place and the score of the note that it replaces, and is offered at its own passages."""
    own_offers = {result.note_id: result.offers for result in reversed(results)}
    replaced: dict[int, dict[int, None]] = defaultdict(dict)
    ranked_higher = set()
    for result in results:
        successor = stand_ins.get(result.note_id)
        if successor and (successor not in ranked_higher or result.has_matched(tuning.close_enough)):
            replaced[successor][result.note_id] = None
        ranked_higher.add(successor or result.note_id)
    listed = {successor: tuple(its_notes) for successor, its_notes in replaced.items()}
    current = []
    for result in results:
        if successor := stand_ins.get(result.note_id):
            result = result.after("supersession")._replace(note_id=successor, offers=own_offers.get(successor, ()))
        current.append(result._replace(replaces=listed.get(result.note_id, ())))
    return current


def count_hidden(unhidden: list[Result], standing: Standing, tuning: Tuning) -> dict[str, int]:
    """Of the results that there would have been with nothing hidden."""
    return standing.count_hidden(result.note_id for result in unhidden if result.has_matched(tuning.close_enough))
