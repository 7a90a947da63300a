"""Made-up secrets, built at run time so that none sits in the repository."""

import random
import string


def noise(length, seed=0, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(seed).choices(alphabet, k=length))


def github_token(seed=0):
    return "ghp_" + noise(36, seed)


def private_key(seed=0):
    body = [noise(64, seed * 100 + row) for row in range(12)] + [noise(10, seed) + "=="]
    return (
        "\n".join(["-----BEGIN RSA PRIVATE " + "KEY-----", *body, "-----END RSA PRIVATE " + "KEY-----"])
        + "\n"
    )
