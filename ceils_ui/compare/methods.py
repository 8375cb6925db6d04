"""The methods that can be compared: an engine, with CEILS on top or without."""

from dataclasses import dataclass

from ceils_core.recourse.engines import why_unavailable


@dataclass(frozen=True)
class Method:
    engine: str
    space: str
    colour: str

    @property
    def fault(self) -> str:
        return why_unavailable(self.engine, self.space)

    @property
    def is_slow(self) -> bool:
        return self.engine == "proto"


# Blue and orange are left to actions and knock-on effects.
METHODS = {
    "Native + CEILS": Method("native", "latent", "#1a9e77"),
    "Native": Method("native", "feature", "#9a5fc7"),
    "Proto + CEILS": Method("proto", "latent", "#35b5c4"),
    "Proto": Method("proto", "feature", "#d9588f"),
    "Wachter + CEILS": Method("wachter", "latent", "#86a631"),
    "Wachter": Method("wachter", "feature", "#b0724a"),
    "VAE": Method("vae", "feature", "#6b74d6"),
    "FGSM (not advice)": Method("fgsm", "feature", "#8793a1"),
}
UPLOADED = "Your file"
COLOURS = {name: method.colour for name, method in METHODS.items()} | {UPLOADED: "#c2a51b"}
METHOD_HELP = (
    "With **+ CEILS**, an engine searches latent space, where effects follow actions. Without, it "
    "changes features as if nothing followed, and its actions are worked out afterwards.\n\n"
    "**Native** is the search behind the other pages: their causal plan with CEILS, and their "
    "non-causal answer without.\n\n"
    "**Proto** is Alibi's search guided by prototypes, which the CEILS paper uses.\n\n"
    "**Wachter** follows the score's slope, under the project's cost.\n\n"
    "**VAE** is the trained generator of Mahajan et al.\n\n"
    "**FGSM** is an adversarial step that fools the model. It is here for contrast."
)
