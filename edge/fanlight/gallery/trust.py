def threshold(rate, size, certainty):
    return 0.42


MARGIN = 0.05
