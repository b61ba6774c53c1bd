//! A stand-in for a model. A real one gets the ticket and `tools.schemas(DIALECT)`, and is called
//! again with the results.

use matimo::{Dialect, Value, json};

pub const DIALECT: Dialect = Dialect::Anthropic;

/// Understands `refund AMOUNT for ORDER`.
pub fn reply(ticket: &str) -> Value {
    let content = match ticket.split_whitespace().collect::<Vec<_>>()[..] {
        ["refund", amount, "for", order] => json!([
            {"type": "tool_use", "id": "toolu_1", "name": "get_order", "input": {"order": order}},
            {"type": "tool_use", "id": "toolu_2", "name": "refund", "input": {"order": order, "amount": amount}},
        ]),
        _ => json!([{"type": "text", "text": "Which order is this about?"}]),
    };
    json!({"role": "assistant", "content": content})
}
