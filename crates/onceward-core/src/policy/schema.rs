//! How identities, enrollments and operations look to Cedar.

use std::borrow::Cow;

use cedar_policy::{
    Context, Entities, Entity, EntityId, EntityUid, Request, RestrictedExpression as Expression,
    Schema,
};
use serde_json::{Map, Value, json};

use super::Question;
use crate::{
    agents,
    rules::{OperationType, Tenant},
};

/// Has an action for each enrolled type only, so that a release which adds a type cannot
/// invalidate a rule that applies to every action.
pub(super) fn schema(tenant: &Tenant) -> Result<Schema, String> {
    let enrolled = tenant.types.iter().filter(|kind| {
        tenant.enrollments.values().any(|enrolled| enrolled.scope.operations.contains(&kind.name))
    });
    let actions = Map::from_iter(enrolled.map(|kind| (kind.name.clone(), action(kind))));
    let roles = json!({ "type": "Set", "element": { "type": "String" } });
    let owner = json!({ "type": "Entity", "name": "Person" });
    let entity_types = json!({
        "Person": { "shape": record(json!({ "roles": roles })) },
        "Agent": { "shape": record(json!({ "owner": owner })) },
        "Enrollment": { "shape": record(json!({ "owner": owner })) },
    });
    Schema::from_json_value(json!({ "": { "entityTypes": entity_types, "actions": actions } }))
        .map_err(text)
}

fn action(kind: &OperationType) -> Value {
    let required = kind.input.get("required").and_then(Value::as_array);
    let target = kind.target.keys().map(|key| (key.clone(), json!({ "type": "String" })));
    let input = kind.fields().map(|(field, schema)| {
        let required = required.is_some_and(|names| names.contains(&json!(field)));
        (field.clone(), json!({ "type": cedar_type(schema), "required": required }))
    });
    let context = json!({ "target": record(target.collect()), "input": record(input.collect()) });
    json!({ "appliesTo": {
        "principalTypes": ["Person", "Agent"],
        "resourceTypes": ["Enrollment"],
        "context": record(context),
    } })
}

fn record(attributes: Value) -> Value {
    json!({ "type": "Record", "attributes": attributes })
}

/// Cedar has no unions and no floats, so a field of any other type reads as text.
fn cedar_type(schema: &Value) -> &'static str {
    match schema.get("type").and_then(Value::as_str) {
        Some("integer") => "Long",
        Some("boolean") => "Boolean",
        _ => "String",
    }
}

fn cedar_value(schema: &Value, value: &Value) -> Expression {
    // JSON Schema takes 3.0 for an integer, and as text it would slip past a rule's `== 3`.
    let whole = value.as_f64().filter(|number| number.fract() == 0.0).map(|number| number as i64);
    match (cedar_type(schema), value, value.as_i64().or(whole)) {
        ("Long", _, Some(integer)) => Expression::new_long(integer),
        ("Boolean", Value::Bool(flag), _) => Expression::new_bool(*flag),
        (_, Value::String(string), _) => Expression::new_string(string.clone()),
        _ => Expression::new_string(value.to_string()),
    }
}

pub(super) fn entities(tenant: &Tenant) -> Result<Entities, String> {
    let entity = |kind, id, attrs| json!({ "uid": { "type": kind, "id": id }, "attrs": attrs, "parents": [] });
    let owned_by = |owner| json!({ "owner": { "__entity": { "type": "Person", "id": owner } } });
    let identities = tenant.identities.iter().map(|(name, identity)| match &identity.owner {
        Some(owner) => entity("Agent", name, owned_by(owner)),
        None => entity("Person", name, json!({ "roles": identity.roles })),
    });
    let enrollments = (tenant.enrollments.iter())
        .map(|(name, enrollment)| entity("Enrollment", name, owned_by(&enrollment.owner)));
    Entities::from_json_value(identities.chain(enrollments).collect(), None).map_err(text)
}

/// The `configured` lack installed agents, whose workspace's owner is their own, and people who are
/// known only by their groups.
pub(super) fn entities_for<'a>(
    holder: &str,
    question: &Question<'_>,
    tenant: &Tenant,
    configured: &'a Entities,
) -> Result<Cow<'a, Entities>, String> {
    let (kind, attribute) = match question.workspace_owner {
        Some(owner) if agents::split_holder(holder).is_some() => {
            ("Agent", ("owner".into(), Expression::new_entity_uid(uid("Person", owner)?)))
        }
        _ if tenant.identity(holder).is_none() && tenant.is_person(holder) => {
            let roles = tenant.roles_of(holder).into_iter();
            let roles = roles.map(|role| Expression::new_string(role.to_string()));
            ("Person", ("roles".into(), Expression::new_set(roles)))
        }
        _ => return Ok(Cow::Borrowed(configured)),
    };
    let entity = Entity::new(uid(kind, holder)?, [attribute].into(), [].into()).map_err(text)?;
    configured.clone().add_entities([entity], None).map(Cow::Owned).map_err(text)
}

/// Built from typed values rather than JSON, in which a caller's `__entity` key would be special.
pub(super) fn request(
    holder: &str,
    question: &Question<'_>,
    enrollment: &str,
    tenant: &Tenant,
) -> Result<Request, String> {
    let kind = tenant.types.get(question.operation)?;
    let target = (question.target.iter().filter(|(key, _)| !kind.ignores(key)))
        .map(|(key, value)| (key.clone(), Expression::new_string(value.clone())));
    let input = kind.fields().filter_map(|(field, schema)| {
        Some((field.clone(), cedar_value(schema, question.input.get(field)?)))
    });
    let context = Context::from_pairs([
        ("target".into(), Expression::new_record(target).map_err(text)?),
        ("input".into(), Expression::new_record(input).map_err(text)?),
    ]);
    let principal = uid(if tenant.is_person(holder) { "Person" } else { "Agent" }, holder)?;
    let (action, resource) = (uid("Action", &kind.name)?, uid("Enrollment", enrollment)?);
    Request::new(principal, action, resource, context.map_err(text)?, None).map_err(text)
}

fn uid(kind: &str, id: &str) -> Result<EntityUid, String> {
    Ok(EntityUid::from_type_name_and_id(kind.parse().map_err(text)?, EntityId::new(id)))
}

fn text(error: impl ToString) -> String {
    error.to_string()
}
