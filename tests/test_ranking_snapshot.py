"""The ranking changes only on purpose. `ranking/snapshot.py` renews the snapshot."""

import pytest
from ranking import snapshot

# Processors round the model's sums differently. That moves a score a little, and reorders hits that match nothing.
SCORE_TOLERANCE = 0.02
WEAK_BELOW = 0.3


def telling_hits(row, recorded):
    if row["mode"] == "keyword":
        return row["hits"]
    confident = sum(score >= WEAK_BELOW for score in recorded["scores"])
    return row["hits"][:confident]


def test_the_ranking_is_the_recorded_one(home, monkeypatch):
    monkeypatch.setenv("RECALL_NOW", snapshot.TODAY)
    changed = []
    for now, before in zip(snapshot.rankings(home), snapshot.recorded(), strict=True):
        same_hits = telling_hits(now, before) == telling_hits(before, before)
        same_score = now["scores"][:1] == pytest.approx(before["scores"][:1], abs=SCORE_TOLERANCE)
        if not (same_hits and same_score):
            changed.append((before, now))
    assert changed == []


def test_renewing_the_snapshot_cannot_hide_a_worse_ranking():
    labels = snapshot.labelled_questions()
    rows = [row for row in snapshot.recorded() if row["mode"] == "hybrid"]
    answered = [row for row in rows if labels[row["question"]]]
    right = [row for row in answered if row["hits"][0].rpartition(":")[0] == labels[row["question"]]]
    assert len(right) >= 0.85 * len(answered)
    unanswered = [row for row in rows if not labels[row["question"]]]
    assert [row["question"] for row in unanswered if row["scores"][0] >= WEAK_BELOW] == []
