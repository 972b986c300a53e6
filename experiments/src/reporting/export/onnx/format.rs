//! The messages of `onnx.proto` that a small dense network needs, and helpers that make them.

use prost::Message;

pub(super) const FLOAT: i32 = 1;
pub(super) const INT64: i32 = 7;
/// The types of an attribute that holds one whole number, and several.
const INT: i32 = 2;
const INTS: i32 = 7;

#[derive(Message)]
pub(super) struct Model {
    #[prost(int64, tag = "1")]
    pub ir_version: i64,
    #[prost(string, tag = "2")]
    pub producer_name: String,
    #[prost(message, optional, tag = "7")]
    pub graph: Option<Graph>,
    #[prost(message, repeated, tag = "8")]
    pub opset_import: Vec<OperatorSet>,
    #[prost(message, repeated, tag = "14")]
    pub metadata_props: Vec<Entry>,
}

#[derive(Message)]
pub(super) struct OperatorSet {
    #[prost(int64, tag = "2")]
    pub version: i64,
}

#[derive(Message)]
pub(super) struct Entry {
    #[prost(string, tag = "1")]
    pub key: String,
    #[prost(string, tag = "2")]
    pub value: String,
}

#[derive(Message)]
pub(super) struct Graph {
    #[prost(message, repeated, tag = "1")]
    nodes: Vec<Node>,
    #[prost(string, tag = "2")]
    name: String,
    #[prost(message, repeated, tag = "5")]
    constants: Vec<Tensor>,
    #[prost(message, repeated, tag = "11")]
    pub inputs: Vec<Port>,
    #[prost(message, repeated, tag = "12")]
    pub outputs: Vec<Port>,
}

#[derive(Message)]
struct Node {
    #[prost(string, repeated, tag = "1")]
    inputs: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    outputs: Vec<String>,
    #[prost(string, tag = "4")]
    operator: String,
    #[prost(message, repeated, tag = "5")]
    attributes: Vec<Attribute>,
}

#[derive(Message)]
struct Attribute {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(int64, optional, tag = "3")]
    one: Option<i64>,
    #[prost(int64, repeated, tag = "8")]
    several: Vec<i64>,
    #[prost(int32, tag = "20")]
    kind: i32,
}

#[derive(Message)]
struct Tensor {
    #[prost(int64, repeated, tag = "1")]
    shape: Vec<i64>,
    #[prost(int32, tag = "2")]
    element: i32,
    #[prost(string, tag = "8")]
    name: String,
    #[prost(bytes, tag = "9")]
    bytes: Vec<u8>,
}

/// An input or an output of the graph.
#[derive(Message)]
pub(super) struct Port {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(message, optional, tag = "2")]
    kind: Option<PortKind>,
}

#[derive(Message)]
struct PortKind {
    #[prost(message, optional, tag = "1")]
    tensor: Option<TensorKind>,
}

#[derive(Message)]
struct TensorKind {
    #[prost(int32, tag = "1")]
    element: i32,
    #[prost(message, optional, tag = "2")]
    shape: Option<Shape>,
}

#[derive(Message)]
struct Shape {
    #[prost(message, repeated, tag = "1")]
    dimensions: Vec<Dimension>,
}

#[derive(Message)]
struct Dimension {
    #[prost(int64, optional, tag = "1")]
    size: Option<i64>,
    #[prost(string, optional, tag = "2")]
    name: Option<String>,
}

impl Port {
    /// A batch of any size, of rows of `width` values or of single values.
    pub fn batch(name: &str, element: i32, width: Option<usize>) -> Self {
        let mut dimensions = vec![Dimension { size: None, name: Some("batch".to_owned()) }];
        dimensions.extend(width.map(|width| Dimension { size: Some(width as i64), name: None }));
        let tensor = TensorKind { element, shape: Some(Shape { dimensions }) };
        Self { name: name.to_owned(), kind: Some(PortKind { tensor: Some(tensor) }) }
    }
}

/// Each method returns the name of the value that it adds.
impl Graph {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub fn floats(&mut self, name: &str, shape: &[usize], values: impl IntoIterator<Item = f32>) -> String {
        self.constant(name, shape, FLOAT, values.into_iter().flat_map(f32::to_le_bytes).collect())
    }

    pub fn indices(&mut self, name: &str, indices: &[usize]) -> String {
        let bytes = indices.iter().flat_map(|&index| (index as i64).to_le_bytes()).collect();
        self.constant(name, &[indices.len()], INT64, bytes)
    }

    fn constant(&mut self, name: &str, shape: &[usize], element: i32, bytes: Vec<u8>) -> String {
        let shape = shape.iter().map(|&size| size as i64).collect();
        self.constants.push(Tensor { shape, element, name: name.to_owned(), bytes });
        name.to_owned()
    }

    /// An attribute called `axes` is a list of its one number.
    pub fn node(
        &mut self,
        name: &str,
        operator: &str,
        inputs: &[&str],
        attributes: &[(&str, i64)],
    ) -> String {
        let attribute = |&(name, number): &(&str, i64)| {
            let (one, several, kind) =
                if name == "axes" { (None, vec![number], INTS) } else { (Some(number), Vec::new(), INT) };
            Attribute { name: name.to_owned(), one, several, kind }
        };
        self.nodes.push(Node {
            inputs: inputs.iter().map(|&input| input.to_owned()).collect(),
            outputs: vec![name.to_owned()],
            operator: operator.to_owned(),
            attributes: attributes.iter().map(attribute).collect(),
        });
        name.to_owned()
    }
}
