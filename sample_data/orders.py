"""Conversations about an order that was placed."""

from sample_data.dialogue import Dialogue

REFUNDS_BREAK_ON_DAY = 8


def _find_order(d: Dialogue, status: str) -> None:
    f = d.facts
    if f["order"].lower() not in d.messages[-1]["content"].lower():
        d.agent(
            "[Happy to help.|Of course.|Let me take a look.] [What is|Could you give me] the order number?",
            "I can look into that. Which order is it? The number [starts with LH|is in your confirmation email].",
        )
        if d.chance(0.07):
            d.user("[I think it's|Should be] " + f["order"][:-1])
            d.call("find_order", {"order_id": f["order"][:-1]}, {"orders": []})
            d.agent("Nothing comes up under that number, and it looks a digit short. Could you check it?")
        d.user("{order}", "It's {order}", "[Sure|One sec|Found it], {order}.", "Order number {order}")
    order = {
        "order_id": f["order"],
        "status": status,
        "item": f"{f['colour']} {f['item']}",
        "total": f["price"],
    }
    if status != "processing":
        order |= {"carrier": f["carrier"], "tracking_id": f["tracking"]}
    d.call("find_order", {"order_id": f["order"]}, order, 0.2)


def _complain(d: Dialogue) -> None:
    d.went_badly = True
    if d.chance(0.6):
        d.user(
            "That's not good enough. [I want to talk to a person.|Get me a human please.]",
            "This is [so frustrating|ridiculous|useless]. [Let me speak to someone.|Put me through to a person.]",
        )
        summary = d.fill("Customer is unhappy about order {order}.")
        d.call(
            "escalate_to_human", {"summary": summary}, {"ticket": d.facts["reference"], "status": "queued"}
        )
        d.agent("I'm sorry about this. I've passed you to our support team, under ticket {reference}.")


def track_delivery(d: Dialogue) -> None:
    d.user(
        "Where is my [order|parcel|package|delivery]?[| The number is {order}.]",
        "My {item} [still hasn't arrived|hasn't been delivered yet]. [Can you track it?|When will it arrive?]",
        "When will [order {order}|my {item}|my parcel] [arrive|be delivered|get here]?",
        "[Can you|Could you] track [my delivery|the shipment for {order}]? [I need it by the weekend.|]",
        "Any update on the delivery of [{order}|my {item}]? The tracking page [shows nothing|hasn't moved].",
    )
    _find_order(d, "shipped")
    args = {"tracking_id": d.facts["tracking"]}
    if d.chance(0.14):
        for _ in range(d.rng.randint(4, 7)):
            d.call("track_shipment", args, {"state": "label_created", "last_scan": None}, 1.4)
        d.agent(
            "[I checked several times, but|So far] {carrier} shows no scan for your parcel. Please ask again later."
        )
        _complain(d)
        return
    scan = {"state": "in_transit", "last_scan": d.facts["town"], "expected": d.facts["arrival"]}
    d.call("track_shipment", args, scan, 0.9)
    d.agent(
        "Your {item} is with {carrier} and was last scanned in {town}. It should arrive on {arrival}.",
        "[Good news:|Found it:] the parcel is in transit, most recently in {town}. {carrier} expects {arrival}.",
    )
    if d.chance(0.25):
        d.user("Do I need to be home for it?", "Will they need a signature?", "What if I'm out that day?")
        answer = "No signature is needed. The driver leaves parcels in a safe place and sends a photo."
        d.call(
            "search_help_center", {"query": "delivery signature"}, {"article": "Deliveries", "text": answer}
        )
        d.agent("No need to wait in. The driver will leave it somewhere safe and send you a photo.")


def return_item(d: Dialogue) -> None:
    reason, why, paraphrase = d.rng.choice(
        [
            ("does_not_fit", "[It's too big for the room.|It's smaller than I expected.]", "wrong size"),
            (
                "changed_mind",
                "[I don't like the colour.|I changed my mind.|It was a duplicate gift.]",
                "unwanted",
            ),
            ("wrong_item", "[You sent the wrong colour.|It isn't the one I picked.]", "incorrect product"),
        ]
    )
    d.user(
        f"I'd like to return [the|my] {{item}}[| from order {{order}}]. {why}",
        f"How do I [send back|return] [a|this] {{colour}} {{item}}? {why}",
        f"[Can I get|I need] a return label[| for {{order}}]? {why}",
    )
    _find_order(d, "delivered")
    order = {"order_id": d.facts["order"]}
    if d.chance(0.2):
        refusal = f"Error: invalid value for 'reason': '{paraphrase}' is not one of the allowed values"
        d.call("start_return", order | {"reason": paraphrase}, refusal, 0.1)
        if d.chance(0.7):
            d.agent(
                "Sorry, the returns system rejected my request, so no return is open yet. Could you try later?"
            )
            _complain(d)
            return
    d.call(
        "start_return",
        order | {"reason": reason},
        {"return_id": d.facts["reference"], "label": "emailed"},
        0.7,
    )
    d.agent(
        "I've opened return {reference} and emailed you a prepaid label. Drop it off within 30 days.",
        "Your return is set up ({reference}). The label is in your inbox, and the refund follows once it's back.",
    )


def refund_damage(d: Dialogue) -> None:
    d.user(
        "My {item} arrived [broken|damaged|cracked|badly scratched]. [I'd like a refund.|Can I get my money back?]",
        "I want a refund for [order {order}|the {item}], it [came damaged|was broken in the box].",
        "The box was crushed and the {item} is [ruined|damaged]. [Please refund me.|I need a refund.][| {order}]",
    )
    _find_order(d, "delivered")
    d.agent(
        "I'm [so |]sorry it arrived like that. [Shall I|Would you like me to] refund the full ${price:.2f}?"
    )
    d.user("Yes[| please|, go ahead]", "Please do.", "That works[|, thanks].")
    args = {"order_id": d.facts["order"], "amount": d.facts["price"]}
    if d.day >= REFUNDS_BREAK_ON_DAY and d.chance(0.55):
        timeout = {
            "status": "error",
            "message": f"payment gateway timed out (request {d.facts['reference']})",
        }
        d.call("issue_refund", args, timeout, 10)
        d.went_badly = d.chance(0.4)  # most users only find out days later
    else:
        d.call("issue_refund", args, {"status": "refunded", "refund_id": d.facts["reference"]}, 1.1)
    d.agent(
        "[Done!|All set.] I've refunded ${price:.2f} to your original payment method. Allow 3 to 5 working days.",
        "Your refund of ${price:.2f} has been issued. [There's no need to send the item back.|Sorry again.]",
    )


def change_address(d: Dialogue) -> None:
    d.user(
        "[I need to|Can I|Could you] change the [delivery|shipping] address [on {order}|for my {item}]?",
        "I [put in|entered] my old address by mistake. [Can you update it?|Please change it.][| It's {order}.]",
        "We're moving this week, so [my order|{order}] has to go to a different address.",
    )
    _find_order(d, "processing")
    d.agent("It hasn't shipped yet, so there's still time. [What's the new address?|Where should it go?]")
    d.user("{address}", "[Please send it to|The new one is|It should be] {address}[.|, thanks]")
    if d.chance(0.17):
        d.went_badly = d.chance(0.3)
    else:
        args = {"order_id": d.facts["order"], "address": d.facts["address"]}
        d.call("change_address", args, {"status": "updated", "address": d.facts["address"]})
    d.agent(
        "I've changed the delivery address to {address}.",
        "[Done.|All set.] The address on {order} has been updated to {address}.",
    )


def cancel_order(d: Dialogue) -> None:
    d.user(
        "[Please|I'd like to|I need to] cancel [order {order}|my order].[| I ordered twice by accident.]",
        "Is it too late to cancel [the {item}|{order}]? [I no longer need it.|I picked the wrong one.]",
    )
    if d.chance(0.12):
        _find_order(d, "shipped")
        d.agent("That order is already with {carrier}. Once it arrives, returning it is free for 30 days.")
        return
    _find_order(d, "processing")
    d.agent(
        "Order {order} is for one {colour} {item}, ${price:.2f}. [Shall I cancel it?|Do you want it cancelled?]"
    )
    if d.chance(0.1):
        d.user("Actually, [never mind|leave it], I'll keep it.", "Hmm, on second thoughts I do want it.")
        d.agent("No problem, the order stays as it is.")
        return
    d.user("Yes[| please|, cancel it]", "Go ahead.")
    d.call(
        "cancel_order", {"order_id": d.facts["order"]}, {"status": "cancelled", "released": d.facts["price"]}
    )
    d.agent("I've cancelled {order}. The ${price:.2f} hold on your card will clear in a day or two.")
