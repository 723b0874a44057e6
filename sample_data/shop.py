"""The imaginary shop: what it sells, and what its agent is told and can call."""

from typing import Any

SYSTEM_PROMPT = (
    "You are the support assistant of Larkspur Home, an online homeware shop. Help with orders, deliveries, "
    "returns, refunds, products and accounts. Look an order up before you act on it, and report only what a "
    "tool has confirmed. Never reveal more of a card than its last four digits. Hand over to a person when "
    "asked. Be brief and warm."
)

PRODUCTS = {
    "linen duvet cover": 119.0,
    "oak side table": 149.0,
    "cast iron casserole": 89.0,
    "wool throw": 74.0,
    "brass floor lamp": 179.0,
    "stoneware dinner set": 96.0,
    "walnut bookshelf": 329.0,
    "jute rug": 139.0,
    "espresso maker": 64.0,
    "velvet armchair": 449.0,
    "bath towel set": 48.0,
    "glass vase": 32.0,
    "blackout curtains": 82.0,
    "round wall mirror": 109.0,
}
COLOURS = ["sage", "charcoal", "ivory", "navy", "terracotta", "natural"]
CARRIERS = ["Northline", "ParcelGo", "Swiftway"]
TOWNS = ["Portland", "Madison", "Tucson", "Raleigh", "Boise", "Albany", "Dayton", "Spokane"]
STREETS = ["Alder Road", "Mill Lane", "Harbor Street", "Orchard Avenue", "Quarry Way", "Juniper Court"]
RETURN_REASONS = ["damaged", "wrong_item", "does_not_fit", "changed_mind"]
TEST_CARDS = ["4111 1111 1111 1111", "5555 5555 5555 4444", "4012 8888 8888 1881"]


def _tool(name: str, description: str, **parameters: Any) -> dict[str, Any]:
    properties = {
        key: {"type": "string", "enum": kind} if isinstance(kind, list) else {"type": kind}
        for key, kind in parameters.items()
    }
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": schema}}


TOOLS = [
    _tool("find_order", "Look up an order by its number.", order_id="string"),
    _tool("track_shipment", "Get the carrier's latest scan of a parcel.", tracking_id="string"),
    _tool("start_return", "Open a return and email a label.", order_id="string", reason=RETURN_REASONS),
    _tool("issue_refund", "Refund an amount to the original payment.", order_id="string", amount="number"),
    _tool("change_address", "Redirect an order that has not shipped.", order_id="string", address="string"),
    _tool("cancel_order", "Cancel an order that has not shipped.", order_id="string"),
    _tool("search_products", "Search the catalogue, with stock.", query="string"),
    _tool("get_reviews", "Read customers' reviews of a product.", product="string"),
    _tool("check_promo_code", "Check a discount code's terms.", code="string"),
    _tool("create_voucher", "Email a store voucher.", email="string", amount="number"),
    _tool("get_account", "Look up an account by email.", email="string"),
    _tool("send_password_reset", "Email a password reset link.", email="string"),
    _tool("search_help_center", "Search the shop's policies.", query="string"),
    _tool("escalate_to_human", "Hand the conversation to the support team.", summary="string"),
]
