//! Gradients on a graphics card, through burn's tensors. The tests also run this code on burn's CPU backend, as a
//! reference for hexgym's own kernels.
//!
//! The backward pass is written by hand, because burn's autodiff keeps its graphs behind one process-wide lock, and
//! parallel runs would wait for it.

use crate::TrainError;
use burn_tensor::activation::relu;
use burn_tensor::{Device, DeviceKind, DeviceType, Tensor, TensorData};
use hexgym_minds::matrix::Matrix;
use std::sync::LazyLock;

/// The most values in one GPU buffer. This is 64 MiB: half of what wgpu guarantees that a buffer can bind, and enough
/// for the widest layer's weights.
const MOST_BUFFER_VALUES: usize = 1 << 24;

/// How many decisions go through layers of these widths at once.
pub(super) fn rows_at_once(widths: &[usize]) -> usize {
    (MOST_BUFFER_VALUES / widths.iter().copied().max().unwrap_or(1)).min(1 << 15)
}

/// The card. It is looked for only when training starts, as a cluster's login node may have none.
pub(super) static CARD: LazyLock<Result<Device, TrainError>> = LazyLock::new(find_card);

/// Returns wgpu's default adapter. Fails if there is none, or only a software driver that the user did not ask for.
fn find_card() -> Result<Device, TrainError> {
    const CHOICE: &str = "CUBECL_WGPU_DEFAULT_DEVICE";
    let (adapters, software) = (Device::enumerate(DeviceType::Wgpu), Device::wgpu(DeviceKind::Cpu));
    let problem = if adapters.is_empty() {
        "wgpu finds no graphics adapter".to_owned()
    } else if adapters.iter().all(|adapter| *adapter == software) && std::env::var_os(CHOICE).is_none() {
        format!(
            "wgpu finds only a software adapter, which is far slower than the CPU ({CHOICE}=Cpu asks for it)"
        )
    } else {
        return Ok(Device::wgpu(DeviceKind::DefaultDevice));
    };
    Err(TrainError(format!("{problem}; install the card's Vulkan driver, or set `device = \"cpu\"`")))
}

/// The gradient of a loss with respect to `weights`, which are laid out as a [`Perceptron`](hexgym_minds::Perceptron)
/// takes them. `loss` receives the network's outputs for all rows of `inputs`, and writes the loss's gradient with
/// respect to those outputs.
pub(super) fn gradient(
    device: &Device,
    widths: &[usize],
    mut weights: &[f32],
    inputs: Vec<f32>,
    loss: impl FnOnce(&Matrix, &mut Matrix),
) -> Result<Vec<f32>, TrainError> {
    let (rows, count) = (inputs.len() / widths[0], weights.len());
    let matrix_of =
        |values: Vec<f32>, shape: [usize; 2]| Tensor::<2>::from_data(TensorData::new(values, shape), device);
    let mut take = |shape: [usize; 2]| {
        matrix_of(weights.split_off(..shape[0] * shape[1]).expect("a whole layer").to_vec(), shape)
    };
    let (mut signal, mut layers) = (matrix_of(inputs, [rows, widths[0]]), Vec::new());
    for (index, pair) in widths.windows(2).enumerate() {
        let (input, matrix) = (if index > 0 { relu(signal) } else { signal }, take([pair[0], pair[1]]));
        signal = input.clone().matmul(matrix.clone()) + take([1, pair[1]]);
        layers.push((input, matrix));
    }

    let shape @ [_, width] = signal.dims();
    let (mut outputs, mut deltas) = (Matrix::new(rows, width), Matrix::new(rows, width));
    values(signal)?.chunks(width).enumerate().for_each(|(row, values)| outputs.set_row(row, values));
    loss(&outputs, &mut deltas);
    let mut flat = vec![0.0; rows * width];
    deltas.add_to(&mut flat);
    let (mut delta, mut parts) = (matrix_of(flat, shape), Vec::new());
    for (index, (input, matrix)) in layers.into_iter().enumerate().rev() {
        parts.extend([delta.clone().sum_dim(0), input.clone().transpose().matmul(delta.clone())]);
        if index > 0 {
            // The sign of a ReLU's output is its derivative.
            delta = delta.matmul(matrix.transpose()) * input.sign();
        }
    }
    let mut gradient = Vec::with_capacity(count);
    for part in parts.into_iter().rev() {
        gradient.extend(values(part)?);
    }
    Ok(gradient)
}

fn values(tensor: Tensor<2>) -> Result<Vec<f32>, TrainError> {
    tensor
        .try_into_vec_as()
        .map_err(|cause| TrainError(format!("burn cannot compute the gradients: {cause}")))
}
