//! A network mind as an ONNX model, which takes the game's observation and mask.

mod format;

use super::Subject;
use crate::base::{Result, store};
use format::{Entry, FLOAT, Graph, INT64, Model, OperatorSet, Port};
use hexgym_env::Game;
use hexgym_minds::Observing;
use prost::Message;
use serde_json::json;
use std::path::Path;

const VERSION: u32 = 1;
/// These are the oldest that have every operator below, so that older runtimes load the model.
const IR_VERSION: i64 = 7;
const OPERATOR_SET: i64 = 12;
/// The first bytes of a model, which encode that IR version and the producer's name.
const MARK: &str = "\x08\x07\x12\x06hexgym";
/// The logit of an illegal action, which is far below even that of a legal one that the mind never takes.
const ILLEGAL: f32 = -1e30;

/// Writes the model, and returns the widths of its observation and its mask.
pub(crate) fn onnx(subject: &Subject, file: &Path) -> Result<[usize; 2]> {
    let (spec, (network, _)) = (subject.game.spec(), subject.network()?);
    let (role, network) = (spec.role_of(subject.agent), network.over_observation(spec, subject.agent)?);
    let (mut graph, [observed, actions]) =
        (Graph::named("policy"), [role.observation_size(), role.actions.len()]);
    let scores = add_layers(&mut graph, &network);
    add_choice(&mut graph, &scores, network.draws);
    graph.inputs =
        vec![Port::batch("observation", FLOAT, Some(observed)), Port::batch("mask", FLOAT, Some(actions))];
    graph.outputs = vec![
        Port::batch("action", INT64, None),
        Port::batch("probabilities", FLOAT, Some(actions)),
        Port::batch("logits", FLOAT, Some(actions)),
    ];
    let about =
        json!({"version": VERSION, "game": spec.name, "draw": network.draws, "actions": role.actions});
    let model = Model {
        ir_version: IR_VERSION,
        producer_name: "hexgym".to_owned(),
        graph: Some(graph),
        opset_import: vec![OperatorSet { version: OPERATOR_SET }],
        metadata_props: vec![Entry { key: "hexgym".to_owned(), value: about.to_string() }],
    };
    store::replace(file, MARK, model.encode_to_vec())?;
    Ok([observed, actions])
}

/// Returns the name of the last layer's output.
fn add_layers(graph: &mut Graph, Observing { thresholds, layers, .. }: &Observing) -> String {
    let mut values = "observation".to_owned();
    if !thresholds.is_empty() {
        let (places, bounds): (Vec<usize>, Vec<f32>) = thresholds.iter().copied().unzip();
        let (places, bounds) =
            (graph.indices("places", &places), graph.floats("bounds", &[bounds.len()], bounds));
        let binned = graph.node("binned", "Gather", &[&values, &places], &[("axis", 1)]);
        let is_past = graph.node("is_past", "GreaterOrEqual", &[&binned, &bounds], &[]);
        let past = graph.node("past", "Cast", &[&is_past], &[("to", FLOAT.into())]);
        values = graph.node("inputs", "Concat", &[&values, &past], &[("axis", 1)]);
    }
    for (index, layer) in layers.iter().enumerate() {
        let (biases, rows) = layer.split_last().expect("a layer has biases");
        if index > 0 {
            values = graph.node(&format!("active_{index}"), "Relu", &[&values], &[]);
        }
        let weights = graph.floats(&format!("weights_{index}"), &[rows.len(), biases.len()], rows.concat());
        let biases = graph.floats(&format!("biases_{index}"), &[biases.len()], biases.iter().copied());
        values = graph.node(&format!("layer_{index}"), "Gemm", &[&values, &weights, &biases], &[]);
    }
    values
}

fn add_choice(graph: &mut Graph, scores: &str, draws: bool) {
    let (zero, illegal) = (graph.floats("zero", &[], [0.0]), graph.floats("illegal", &[], [ILLEGAL]));
    let is_legal = graph.node("is_legal", "Greater", &["mask", &zero], &[]);
    let logits = graph.node("logits", "Where", &[&is_legal, scores, &illegal], &[]);
    graph.node("action", "ArgMax", &[&logits], &[("axis", 1), ("keepdims", 0)]);
    if draws {
        graph.node("probabilities", "Softmax", &[&logits], &[("axis", 1)]);
        return;
    }
    // A mind that takes the best action shares a tie evenly.
    let highest = graph.node("highest", "ReduceMax", &[&logits], &[("axes", 1)]);
    let is_best = graph.node("is_best", "Equal", &[&logits, &highest], &[]);
    let best = graph.node("best", "Cast", &[&is_best], &[("to", FLOAT.into())]);
    let ties = graph.node("ties", "ReduceSum", &[&best], &[("axes", 1)]);
    graph.node("probabilities", "Div", &[&best, &ties], &[]);
}
