"""usage: export_llama.py OUT

Exports the Llama of `transformers` at the depth of its 70B model. Its layers are narrow, with seeded random weights.
"""

import sys

import onnx
import torch
from transformers import LlamaConfig, LlamaForCausalLM


def export(path: str) -> None:
    torch.manual_seed(0)
    config = LlamaConfig(
        num_hidden_layers=80,
        hidden_size=128,
        intermediate_size=448,
        num_attention_heads=8,
        num_key_value_heads=2,
        vocab_size=1024,
        use_cache=False,
        attn_implementation="eager",
    )
    tokens = torch.randint(config.vocab_size, (1, 64))
    model = LlamaForCausalLM(config).eval()
    torch.onnx.export(
        model, (tokens,), path, input_names=["tokens"], opset_version=16, dynamo=False
    )
    onnx.shape_inference.infer_shapes_path(path, path, data_prop=True)


if __name__ == "__main__":
    export(sys.argv[1])
