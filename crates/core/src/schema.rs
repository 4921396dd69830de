//! How these types look in an OpenAPI document.

use utoipa::openapi::schema::{KnownFormat, Object, Schema, SchemaFormat, SchemaType, Type};
use utoipa::openapi::{ObjectBuilder, RefOr};
use utoipa::{PartialSchema, ToSchema};

use crate::{ApprovalId, ConversationId, Digest, RunId, Time, Value};

macro_rules! schema {
    ($name:ty, $object:expr) => {
        impl PartialSchema for $name {
            fn schema() -> RefOr<Schema> {
                $object.into()
            }
        }

        impl ToSchema for $name {}
    };
}

fn text() -> ObjectBuilder {
    Object::builder().schema_type(Type::String)
}

fn id() -> ObjectBuilder {
    text().format(Some(SchemaFormat::Custom("uuid".into())))
}

schema!(RunId, id());
schema!(ApprovalId, id());
schema!(ConversationId, id());
schema!(Digest, text().pattern(Some("^[0-9a-fA-F]{64}$")));
schema!(
    Time,
    text().format(Some(SchemaFormat::KnownFormat(KnownFormat::DateTime)))
);
schema!(
    Value,
    Object::builder()
        .schema_type(SchemaType::AnyValue)
        .description(Some("Any JSON. Numbers keep their exact digits."))
);
