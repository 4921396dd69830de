//! Lists and objects.

use super::Args;
use crate::expr::val::{Outcome, Val};

pub(super) fn size(args: &mut Args) -> Outcome {
    let value = &args.values[0];
    Ok(Val::integer(
        value.list_len().or(value.map_len()).unwrap_or(0),
    ))
}

pub(super) fn index(args: &mut Args) -> Outcome {
    Ok(args.values[0]
        .item(args.natural(1)?)
        .ok_or("the list has no item at that index")?)
}

pub(super) fn look_up(args: &mut Args) -> Outcome {
    Ok(args.values[0]
        .field(args.text(1)?)
        .ok_or("the object has no such key; test for it with `in`")?)
}

pub(super) fn range(args: &mut Args) -> Outcome {
    let len = args.natural(0)?;
    args.meter.spend(len)?;
    Ok(Val::list((0..len).map(Val::integer).collect()))
}

/// By one level.
pub(super) fn flatten(args: &mut Args) -> Outcome {
    let mut flat = Vec::new();
    for list in args.items(0)? {
        args.meter.spend(
            list.list_len()
                .ok_or_else(|| list.unwanted("a list of lists"))?,
        )?;
        flat.extend(list.items());
    }
    Ok(Val::list(flat))
}
