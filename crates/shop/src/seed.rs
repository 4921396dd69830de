//! The orders and coupons that every shop starts with. `docs/workflows.md` lists them.

use interlock_core::{Decimal, Time, Value};

use crate::books::Books;
use crate::coupon::{Coupon, Discount};
use crate::{Line, Order, Risk, Stage, Status};

const DAY_MILLIS: i64 = 24 * 60 * 60 * 1000;
const DAYS_TO_DELIVER: i64 = 4;

pub(crate) fn books(now: Time) -> Books {
    let by_id = |order: Order| (order.id.clone(), order);
    Books {
        orders: orders(now).into_iter().map(by_id).collect(),
        coupons: coupons(now),
        ..Books::default()
    }
}

fn coupons(now: Time) -> Vec<Coupon> {
    let coupon = |code, description, discount, minimum_spend, days_left: i64| Coupon {
        code,
        description,
        discount,
        minimum_spend,
        expires_at: Time::from_millis(now.millis() + days_left * DAY_MILLIS),
        expired: days_left < 0,
        stacks: false,
    };
    vec![
        coupon(
            "WELCOME10",
            "For a first order.",
            Discount::PercentOff(10),
            0,
            90,
        ),
        coupon("SAVE20", "For any goods.", Discount::AmountOff(20), 100, 30),
        Coupon {
            stacks: true,
            ..coupon(
                "TEA5",
                "For teapots and cups.",
                Discount::AmountOff(5),
                30,
                14,
            )
        },
        coupon(
            "SPRING15",
            "The spring sale.",
            Discount::PercentOff(15),
            50,
            -20,
        ),
    ]
}

fn orders(now: Time) -> Vec<Order> {
    let days_ago = |days: i64| Time::from_millis(now.millis() - days * DAY_MILLIS);
    let pending = |id, lines: &[Line]| pending_order(id, days_ago(1), lines);
    let completed = |id, days, lines: &[Line]| Order {
        status: Status::Completed,
        stage: Stage::Packed,
        completed_at: Some(days_ago(days)),
        ..pending_order(id, days_ago(days + DAYS_TO_DELIVER), lines)
    };
    let kettle = [line("kettle", 1, 4990)];
    let tea_set = [line("teapot", 1, 3450), line("cup", 4, 625)];
    vec![
        pending("o-1001", &tea_set),
        Order {
            risk: Risk::Medium,
            ..pending("o-1002", &[line("grinder", 1, 18900)])
        },
        Order {
            risk: Risk::High,
            ..pending("o-1003", &[line("espresso-machine", 1, 64000)])
        },
        Order {
            status: Status::Shipped,
            stage: Stage::Packed,
            ..pending("o-1004", &kettle)
        },
        completed("o-1005", 3, &tea_set),
        completed("o-1006", 10, &[line("espresso-machine", 1, 64000)]),
        completed("o-1007", 45, &kettle),
        Order {
            refunded: kettle[0].price,
            ..completed("o-1008", 5, &kettle)
        },
        Order {
            stage: Stage::Packed,
            ..pending("o-1009", &kettle)
        },
        Order {
            address: address(["前台", "青竹路 18 号", "杭州市", "浙江省", "310000", "CN"]),
            ..pending("o-1010", &tea_set)
        },
        Order {
            customer_id: "c-200".into(),
            phone: "+1 503 555 0177".into(),
            ..pending("o-2001", &kettle)
        },
        Order {
            customer_id: "c-200".into(),
            phone: "+1 503 555 0177".into(),
            ..completed("o-2002", 3, &kettle)
        },
    ]
}

fn pending_order(id: &str, placed_at: Time, lines: &[Line]) -> Order {
    let cost = |line: &Line| line.price * Decimal::from(line.quantity);
    Order {
        id: id.into(),
        customer_id: "c-100".into(),
        status: Status::Pending,
        placed_at,
        completed_at: None,
        address: address(["Front desk", "12 Mill Lane", "Salem", "OR", "97301", "US"]),
        phone: "+1 503 555 0142".into(),
        invoice: Value::map([("title", "Personal".into())]),
        lines: lines.to_vec(),
        paid: lines.iter().map(cost).sum(),
        refunded: Decimal::ZERO,
        stage: Stage::Queued,
        risk: Risk::Low,
    }
}

fn line(sku: &str, quantity: i64, cents: i64) -> Line {
    Line {
        sku: sku.into(),
        quantity,
        price: Decimal::new(cents, 2),
        restocked: 0,
    }
}

fn address(parts: [&str; 6]) -> Value {
    let fields = [
        "recipient",
        "street",
        "city",
        "region",
        "postal_code",
        "country",
    ];
    Value::map(fields.into_iter().zip(parts.map(Value::from)))
}
