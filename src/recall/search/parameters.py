"""The ranking's numbers that no script fits. The features' weights are in weights.json."""

# From the textbooks.
K1 = 1.2  # BM25's saturation
B = 0.75  # and its allowance for length
RRF_K = 60

HEADING_WEIGHT = 2  # a word in a title or a heading counts as so many in the text
PARTIAL = 0.5  # the weight of a term that is part of a word, or grammar
PERIOD_BOOST = 2  # lifts passages from the time in question above a retriever's cut-off
FADED = 0.8  # times the odds and the score of a note that has decayed
ON_SUBJECT = 0.7  # of the best match, for another to be put in order of date with it
FURTHER_DOWN = 0.05  # what a sentence loses at the end of a snippet, or below a further heading
WEAK_BELOW = 0.3  # as a score
HOOK_FROM = 0.35  # the score from which a note that shares words with a prompt is added to it
HOOK_SURE_FROM = 0.6  # and one that shares none
SURE_ABOVE = 0.5  # the probability of an answer that `ask` states
NOT_RECORDED_BELOW = 0.2  # the probability that anything it read answers
