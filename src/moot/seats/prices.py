"""What a call costs, at the list prices that genai-prices bundles."""

from moot.core.seat import Seat, Tokens
from moot.seats.catalog import catalog, split

PRICE_LISTS = {"xai": "x-ai", "moonshot": "moonshotai", "bedrock": "aws", "google-cloud": "google"}
"""The price list's id, where it differs from moot's name for the provider or lab."""


def cost(seat: Seat, tokens: Tokens) -> float | None:
    """In US dollars, or None if the model has no known price."""
    prefix, name = split(seat.model)
    if seat.transport != "api" or prefix == "ollama":
        return 0.0

    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=max(tokens.input, tokens.cached + tokens.cache_written),
        cache_read_tokens=tokens.cached,
        cache_write_tokens=tokens.cache_written,
        output_tokens=tokens.output,
    )
    sellers = [(prefix or "openrouter", name)]
    if seat.family in catalog().labs:  # A reseller seldom strays far from the lab's own price.
        sellers.append((seat.family, name.rpartition("/")[2]))
    for seller, model in sellers:
        try:
            return float(calc_price(usage, model, provider_id=PRICE_LISTS.get(seller, seller)).total_price)
        except LookupError:
            continue
    return None
