//! The JSON report on a search for a merge: that of `verify`, with some more members.

use serde::Serialize;
use serde_json::json;

use super::json::{self, Members, OutputObject, Place, ReportObject, SCHEMA};
use super::json_input::InputObject;
use crate::lang::source::Sources;
use crate::merge::integrate::{Action, Edit, Integration, LeftOut, Resolution, THREE, Textual};

#[derive(Serialize, Default)]
struct MergeMembers<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    merge: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    conflict: Option<IncompatibilityObject<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    clash: Option<ClashObject<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    left_out: Option<Vec<EditObject<'a>>>,
    textual_merge: &'static str,
}

#[derive(Serialize)]
struct IncompatibilityObject<'a> {
    kind: &'static str,
    output: Option<OutputObject<'a>>,
    values: Members<'a, Option<String>>,
    input: InputObject,
}

#[derive(Serialize)]
struct ClashObject<'a> {
    message: String,
    edits: [EditObject<'a>; 2],
}

#[derive(Serialize)]
struct EditObject<'a> {
    variant: &'static str,
    kind: &'static str,
    text: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

impl<'a> EditObject<'a> {
    fn new(sources: &'a Sources, edit: Edit, message: Option<String>) -> Self {
        let kind = match edit.action {
            Action::Addition => "addition",
            Action::Removal => "removal",
            Action::Change => "change",
        };
        let (text, place) = (sources.slice(edit.span), Place::new(sources, edit.span));
        EditObject { variant: edit.variant.name(), kind, text, place, message }
    }
}

/// `reason` is given where the verdict is unknown.
pub(super) fn printed(integration: &Integration, reason: &str) -> String {
    let sources = integration.scenario.sources();
    let edits = |left_out: &[LeftOut]| {
        let object = |each: &LeftOut| EditObject::new(sources, each.edit, Some(each.to_string()));
        Some(left_out.iter().map(object).collect())
    };
    let textual_merge = match integration.textual {
        Textual::Conflicts => "conflicts",
        Textual::Verified => "verified",
        Textual::Wrong => "wrong",
        Textual::Undecided => "undecided",
    };
    let mut report = json!({ "schema": SCHEMA, "verdict": "unknown", "warnings": [] });
    let mut members = MergeMembers { textual_merge, ..MergeMembers::default() };
    match &integration.resolution {
        Resolution::Merged(merged, _) => {
            let (scenario, outcome) = (&merged.judged.scenario, &merged.judged.outcome);
            report = json!(ReportObject::new(scenario.sources(), outcome));
            (members.merge, members.left_out) = (Some(merged.text()), edits(&merged.left_out));
        }
        Resolution::Incompatible(conflict, _) => {
            let values = THREE.map(|version| {
                (version.name(), conflict.try_value(version).map(ToString::to_string))
            });
            report["verdict"] = "conflict".into();
            members.conflict = Some(IncompatibilityObject {
                kind: conflict.violation().name(),
                output: conflict.output().map(OutputObject::new),
                values: values.into_iter().collect(),
                input: InputObject::new(conflict.input()),
            });
        }
        Resolution::Withheld(left_out) => {
            (members.reason, members.left_out) = (Some(reason), edits(left_out));
        }
        _ => members.reason = Some(reason),
    }
    if let Resolution::Clash(clash) | Resolution::Incompatible(_, Some(clash)) =
        &integration.resolution
    {
        let edits = clash.edits.map(|edit| EditObject::new(sources, edit, None));
        members.clash = Some(ClashObject { message: clash.to_string(), edits });
    }
    for (name, value) in json!(members).as_object().into_iter().flatten() {
        report[name] = value.clone();
    }
    // These count the whole search, and not only the last verification.
    let (own, stats) = (integration.stats, &mut report["stats"]);
    stats["candidates"] = own.candidates.into();
    stats["verifications"] = own.verifications.into();
    stats["solver_queries"] = own.solver_queries.into();
    stats["milliseconds"] = (own.elapsed.as_millis() as u64).into();
    json::printed(&report)
}
