"""Trains a small convolutional network on scikit-learn's handwritten digits, and plots its loss.

Under `mpiexec -n 2 python digits_cnn.py`, the processes share each batch.
"""

import argparse
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from tqdm import tqdm

import frit
from frit import array, distributed, nn, optimizers

BATCH = 64


def network() -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(1, 16, 3, padding=1),
        nn.ReLU(),
        nn.Conv2d(16, 32, 3, padding=1),
        nn.ReLU(),
        nn.MaxPool2d(2),
        partial(frit.flatten, start_axis=1),
        nn.Dropout(0.25),
        nn.Linear(4 * 4 * 32, 10),
    )


def train(model: nn.Module, images: array, labels: array, epochs: int, key: array) -> list[float]:
    """Gives the loss of each step. All processes must pass the same weights, data and key."""
    world = distributed.init()
    steps = len(images) // BATCH
    optimizer = optimizers.AdamW(optimizers.cosine_decay(1e-2, epochs * steps), bias_correction=True)

    def own_loss(rows: array) -> array:
        # Shares of a batch may differ in length, so this is not the mean of one.
        total = nn.losses.cross_entropy(model(images[rows]), labels[rows], reduction="sum")
        return total * world.size() / BATCH

    state = [model.state, optimizer.state]

    @partial(frit.compile, inputs=state, outputs=state)
    def step(rows: array) -> array:
        loss, gradients = nn.average_gradients(nn.value_and_grad(model, own_loss)(rows))
        optimizer.update(model, gradients)
        return frit.asarray(loss)

    losses = []
    with tqdm(total=epochs * steps, unit="step", disable=world.rank() > 0) as progress:
        for epoch_key in frit.random.split(key, epochs):
            order = frit.random.permutation(len(images), key=epoch_key)
            for batch in order[: steps * BATCH].reshape(steps, BATCH):
                loss = step(batch[world.rank() :: world.size()])
                frit.eval(loss, state)
                losses.append(float(loss))
                progress.set_postfix(loss=f"{loss:.3f}", refresh=False)
                progress.update()
    return losses


def plot(losses: list[float], title: str, path: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.add_subplot(title=title, xlabel="step", ylabel="training loss", yscale="log")
    axes.plot(losses, linewidth=1)
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=15)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, default=Path("loss.png"), help="where the plot goes")
    args = parser.parse_args()
    if args.epochs < 1:
        parser.error("--epochs must be at least 1")

    digits = load_digits()
    parts = train_test_split(digits.images[..., None] / 16, digits.target, test_size=0.2, random_state=0)
    images, held_out_images, labels, held_out_labels = map(frit.array, parts)

    world = distributed.init()
    frit.random.seed(args.seed)
    model = network()
    frit.random.seed(args.seed + 1 + world.rank())  # each process drops out its own features
    losses = train(model, images, labels, args.epochs, frit.random.key(args.seed))

    if world.rank() == 0:
        accuracy = (model.eval()(held_out_images).argmax(axis=1) == held_out_labels).mean()
        result = f"{accuracy:.1%} of {len(held_out_labels)} held-out digits are right"
        plot(losses, result, args.output)
        print(f"{result}. The loss is plotted in {args.output}.")


if __name__ == "__main__":
    main()
