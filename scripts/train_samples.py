"""Train the models that ship with the samples: `python -m scripts.train_samples`."""

from dataclasses import replace

from ceils_core.project.storage.trained import dump_trained
from ceils_core.samples.catalogue import FOLDER, SAMPLES, load_sample, training_file


def main() -> None:
    for name in SAMPLES:
        for old in (FOLDER / name).glob("trained-*.json"):
            old.unlink()
        fit = replace(load_sample(name), trained=None).fit()
        training_file(name).write_bytes(dump_trained(fit.trained))


if __name__ == "__main__":
    main()
