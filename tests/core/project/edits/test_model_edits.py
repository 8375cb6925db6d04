from dataclasses import replace

from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ceils_core.models.adapters.read import open_model
from ceils_core.project.edits.model_edits import adopt_file
from ceils_core.samples.catalogue import load_sample
from tests.model_files import as_onnx


def test_an_onnx_plan_never_rests_on_a_split_that_the_original_draws_elsewhere():
    project = replace(load_sample("sachs"), edges=(), rules={})
    inputs = project.data[list(project.features)]
    original = make_pipeline(StandardScaler(), HistGradientBoostingClassifier(max_iter=30))
    original.fit(inputs.to_numpy(), project.data["Erk"])
    project = adopt_file(project, open_model(as_onnx(original, inputs.to_numpy()), "m.onnx"))
    columns = dict(zip(project.model.file.inputs, inputs, strict=True))
    project = replace(project, model=replace(project.model, columns=columns))
    result = project.explainer(project.fit()).explain(project.data.head(120))
    after = result.counterfactual[result.status == "found"]
    assert len(after) > 40
    assert set(original.predict(after.to_numpy())) == {"high"}
