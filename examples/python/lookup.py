"""A guarded tool. Usage: python3 lookup.py ORDER"""

import sys

from guard import guard


def get_order(order):
    guard("get_order", {"order": order}, purpose="support")
    return f"{order} has shipped"


if __name__ == "__main__":
    print(get_order(sys.argv[1]))
