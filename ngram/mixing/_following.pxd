from libc.math cimport INFINITY, exp

# How far the evidence of a line moves the weights.
cdef struct Response:
    double temper  # a line's words are not independent evidence
    double decay  # the share of the evidence so far that still counts a token later
    double lag  # no score falls further than this, so that a change of text is soon followed


cdef inline void infer_shares(
    const double *evidence, size_t window, size_t count, size_t models, const double *start,
    Response response, double *shares,
) noexcept nogil:
    """Set each model's share by Bayes' rule, from the last `window` of `count` tokens.

    `evidence` is a ring of `window` rows, each with every model's log likelihood of a token.
    `start` has the scores before any token, or is NULL if they are equal.
    """
    cdef size_t at, i
    cdef const double *row
    cdef double most, total = 0
    for i in range(models):
        shares[i] = 0
    for at in range(count - min(count, window), count):
        row, most = evidence + at % window * models, -INFINITY
        for i in range(models):
            shares[i] = response.decay * shares[i] + row[i]
            most = max(most, shares[i] + (start[i] if start else 0))
        if response.lag < INFINITY:
            for i in range(models):
                shares[i] = max(shares[i] - most, -response.lag)
    most = -INFINITY
    for i in range(models):
        shares[i] += start[i] if start else 0
        most = max(most, shares[i])
    for i in range(models):
        shares[i] = exp(response.temper * (shares[i] - most))
        total += shares[i]
    for i in range(models):
        shares[i] /= total
