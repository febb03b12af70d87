"""Bough's network in plain PyTorch: the same steps with the same optimisers, or the usual AdamW recipe."""

import json
import random
import struct
import sys
import time
from pathlib import Path

try:
    import torch
    import torch.nn.functional as F
except ImportError:
    print("missing")
    sys.exit(0)

EMBEDDING = "model.embed_tokens.weight"
# Matrices that read the same input are one matrix, for a faster product and for Muon.
MATRICES = [["q_proj", "k_proj", "v_proj"], ["o_proj"], ["gate_proj", "up_proj"], ["down_proj"]]
QUINTICS = [
    (4.107059, -2.947850, 0.544843),
    (3.948691, -2.908902, 0.551819),
    (3.318420, -2.488488, 0.510049),
    (2.300652, -1.668904, 0.418807),
]
BETAS = (0.9, 0.99)
PADDED_BATCH = 32
BATCHES_SORTED_TOGETHER = 50

job = json.loads(Path(sys.argv[1]).read_text())
shape = job["shape"]
HEADS, KV_HEADS, HEAD_WIDTH, WIDTH = (shape[name] for name in ("heads", "kvHeads", "headWidth", "width"))
torch.set_num_threads(job["cores"])
torch.set_flush_denormal(True)


def read_weights() -> dict:
    file = bytearray((Path(job["folder"]) / "model.safetensors").read_bytes())
    start = 8 + struct.unpack("<Q", file[:8])[0]
    header = json.loads(file[8:start])
    del header["__metadata__"]
    values = torch.frombuffer(file, dtype=torch.float16, offset=start).float()
    return {
        name: values[entry["data_offsets"][0] // 2 : entry["data_offsets"][1] // 2].view(entry["shape"])
        for name, entry in header.items()
    }


def norm(x, gain):
    return F.rms_norm(x, (WIDTH,), gain, shape["normEpsilon"])


def attend(x, gain, qkv, cos, sin, mask):
    heads = F.linear(norm(x, gain), qkv).view(cos.shape[0], -1, HEADS + 2 * KV_HEADS, HEAD_WIDTH).transpose(1, 2)
    turned, v = heads.split([HEADS + KV_HEADS, KV_HEADS], 1)
    a, b = turned.chunk(2, -1)
    q, k = torch.cat([a * cos - b * sin, a * sin + b * cos], -1).to(v.dtype).split([HEADS, KV_HEADS], 1)
    mixed = F.scaled_dot_product_attention(q, k, v, attn_mask=mask, is_causal=mask is None, enable_gqa=True)
    return mixed.transpose(1, 2).reshape(-1, HEADS * HEAD_WIDTH)


def feed_forward(x, attended, output, gain, gate_up, down):
    x = x + F.linear(attended, output)
    gate, up = F.linear(norm(x, gain), gate_up).chunk(2, -1)
    return x + F.linear(F.silu(gate) * up, down)


class Network:
    """It has Bough's savings too: the last layer and the softmax see only the batch's own predictions and words."""

    def __init__(self, compiled: bool = False):
        weights = read_weights()

        def joined(layer: int, parts: list):
            names = [name for part in parts for name in weights if f".{layer}." in name and f".{part}." in name]
            return torch.cat([weights[name] for name in names]).requires_grad_()

        layers = range(shape["layers"])
        self.embedding = weights[EMBEDDING].clone()
        self.matrices = [[joined(layer, parts) for layer in layers] for parts in MATRICES]
        self.gains = [joined(i, [part]) for i in layers for part in ("input_layernorm", "post_attention_layernorm")]
        self.gains.append(weights["model.norm.weight"].clone().requires_grad_())
        self.attend, self.feed_forward = (
            torch.compile(part, dynamic=False) if compiled else part for part in (attend, feed_forward)
        )

    def loss(self, table, batch: dict):
        speeds = shape["ropeBase"] ** (-torch.arange(0, HEAD_WIDTH, 2) / HEAD_WIDTH)
        angles = batch["positions"][:, None, :, None] * speeds
        cos, sin = angles.cos(), angles.sin()
        x = F.embedding(batch["tokens"], table)
        for layer, (qkv, output, gate_up, down) in enumerate(zip(*self.matrices)):
            attended = self.attend(x, self.gains[2 * layer], qkv, cos, sin, batch["mask"])
            if layer == shape["layers"] - 1:
                x, attended = x[batch["picked"]], attended[batch["picked"]]
            x = self.feed_forward(x, attended, output, self.gains[2 * layer + 1], gate_up, down)
        return F.cross_entropy(F.linear(norm(x, self.gains[-1]), table), batch["targets"])


def packed(batch: dict) -> dict:
    tensors = {name: torch.tensor(values) for name, values in batch.items()}
    positions = tensors["positions"].view(batch["rows"], -1)
    columns = torch.arange(positions.shape[1])
    visible = (columns <= columns[:, None]) & (columns >= (columns - positions)[..., None])
    return {**tensors, "positions": positions, "mask": torch.where(visible, 0.0, -torch.inf)[:, None]}


def padded(examples: list) -> dict:
    length = max(len(tokens) for tokens, _ in examples)
    tokens, learned = (torch.tensor([row + [0] * (length - len(row)) for row in rows]) for rows in zip(*examples))
    words, places = tokens.unique(return_inverse=True)
    picked = learned[:, 1:].flatten().nonzero()[:, 0]
    return {
        "words": words,
        "tokens": places[:, :-1].flatten(),
        "positions": torch.arange(length - 1).expand(len(examples), -1),
        "picked": picked,
        "targets": places[:, 1:].flatten()[picked],
        "mask": None,
    }


def orthogonalise(x):
    rows, columns = x.shape[1:]
    raw = x.mT @ x if rows >= columns else x @ x.mT
    bound = raw.norm(dim=(1, 2), keepdim=True) / 1.9**2 + 1e-16
    gram, total, eye = raw / bound, None, torch.eye(raw.shape[1])
    for index, (a, b, c) in enumerate(QUINTICS):
        factor = torch.baddbmm(a * eye + b * gram, gram, gram, alpha=c)
        total = factor if total is None else total @ factor
        if index < len(QUINTICS) - 1:
            gram = factor @ gram @ factor
    total = total / bound.sqrt()
    return x @ (total * (rows / columns) ** 0.5) if rows >= columns else total @ x


def same_steps() -> dict:
    network, batch, rates = Network(job["compiled"]), packed(job["batch"]), job["rates"]
    table = network.embedding[batch["words"]].requires_grad_()
    row_rates = torch.tensor(job["embeddingRates"])[batch["words"], None]
    groups = [{"params": network.gains, "lr": rates["norms"]}, {"params": [table], "lr": rates["embeddings"]}]
    adam = torch.optim.Adam(groups, betas=BETAS, eps=1e-10, fused=True)
    momenta = [torch.zeros(len(stack), *stack[0].shape) for stack in network.matrices]
    weights = [table, *network.gains, *sum(network.matrices, [])]
    seconds, losses = [], []
    for _ in range(job["count"]):
        start = time.perf_counter()
        with torch.autocast("cpu", torch.bfloat16, enabled=job["bfloat16"]):
            loss = network.loss(table, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
        with torch.no_grad():
            before = table.clone()
            adam.step()
            table.copy_(before.lerp(table, row_rates))
            for stack, momentum in zip(network.matrices, momenta):
                gradient = torch.stack([matrix.grad for matrix in stack])
                torch.add(gradient, momentum, alpha=0.95, out=momentum)
                for matrix, direction in zip(stack, orthogonalise(gradient.add_(momentum, alpha=0.95))):
                    matrix.mul_(1 - rates["matrices"] * job["weightDecay"]).sub_(direction, alpha=rates["matrices"])
        for weight in weights:
            weight.grad = None
        losses.append(loss.item())
        seconds.append(time.perf_counter() - start)
    return {"seconds": seconds, "losses": losses}


def similar_lengths(examples: list):
    """Batches without end, each of about one length, so that little is padding."""
    order, stretch = random.Random(1), PADDED_BATCH * BATCHES_SORTED_TOGETHER
    while True:
        order.shuffle(examples)
        for start in range(0, len(examples), stretch):
            by_length = sorted(examples[start : start + stretch], key=lambda example: len(example[0]))
            batches = [by_length[at : at + PADDED_BATCH] for at in range(0, len(by_length), PADDED_BATCH)]
            order.shuffle(batches)
            yield from batches


def adamw_to_goal() -> dict:
    network, held_out = Network(), [packed(batch) for batch in job["heldOut"]]
    matrices, others = sum(network.matrices, []), [network.embedding.requires_grad_(), *network.gains]
    groups = [{"params": matrices, "weight_decay": job["weightDecay"]}, {"params": others, "weight_decay": 0.0}]
    adamw = torch.optim.AdamW(groups, betas=BETAS, fused=True)

    def loss_on(batch: dict):
        return network.loss(F.embedding(batch["words"], network.embedding), batch)

    @torch.no_grad()
    def score() -> float:
        total = sum(loss_on(batch).item() * len(batch["picked"]) for batch in held_out)
        return total / sum(len(batch["picked"]) for batch in held_out)

    curve, seconds, tokens = [(0.0, score())], 0.0, 0
    batches = similar_lengths(job["examples"])
    while curve[-1][1] > job["goal"] and curve[-1][0] < job["mostSeconds"]:
        start = time.perf_counter()
        examples = next(batches)
        tokens += sum(len(own) for own, _ in examples)
        for group in adamw.param_groups:
            group["lr"] = job["rate"] * min(1.0, tokens / job["warmUpTokens"])
        loss_on(padded(examples)).backward()
        torch.nn.utils.clip_grad_norm_(matrices + others, 1.0, foreach=True)
        adamw.step()
        adamw.zero_grad()
        seconds += time.perf_counter() - start
        if tokens >= len(curve) * job["scoreEveryTokens"]:
            curve.append((seconds, score()))
    return {"curve": curve}


answer = {"steps": same_steps, "loss": adamw_to_goal}[job["kind"]]()
print(json.dumps({"version": torch.__version__.split("+")[0], **answer}))
