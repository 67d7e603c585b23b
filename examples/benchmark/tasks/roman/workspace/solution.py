DIGITS = dict(I=1, V=5, X=10, L=50, C=100, D=500, M=1000)


def solve(numeral):
    """The value of a Roman numeral."""
    values = [DIGITS[letter] for letter in numeral]
    total = 0
    for value, following in zip(values, values[1:] + [0]):
        total += -value if value <= following else value
    return total
