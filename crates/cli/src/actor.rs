//! Who is acting.

use interlock_dag::Actor;
use nix::unistd::{Uid, User};

use crate::args::Options;

pub fn of(options: &Options) -> Actor {
    let user = system_user();
    Actor {
        name: options.acting_as.clone().unwrap_or_else(|| user.clone()),
        roles: options.roles.clone(),
        asserted_by: Some(user),
    }
}

/// From the uid, since anyone can set `$USER`. In a container a uid often has no name.
fn system_user() -> String {
    let uid = Uid::current();
    let user = User::from_uid(uid).ok().flatten();
    user.map_or_else(|| format!("uid:{uid}"), |user| user.name)
}
