import io

import matplotlib.image
import pytest

from autograder.kernel.recorder.libraries import plotly as recorded_plotly
from autograder.kernel.recorder.libraries.plotly_picture import draw
from tests.judge.test_figure_panels import BARS, CURVES, PARITY, verdict

pytest.importorskip("plotly")

PLOTLY = """
import plotly.express as px, plotly.graph_objects as go, plotly.io as pio
from plotly.subplots import make_subplots
pio.renderers.default = ""
frame = pd.DataFrame({"t": truth, "p": pred, "side": np.where(truth > -3, "high", "low")})
titles = {"xaxis_title": "a", "yaxis_title": "b"}
dots = go.Scatter(x=truth, y=pred, mode="markers")
line = {"type": "line", "x0": -9, "y0": -9, "x1": 2, "y1": 2}
curves = [go.Scatter(x=sizes, y=scores[:, n], name=names[n]) for n in (0, 1)]
"""
PREDICTIONS = {"name": "histogram", "kind": "bars", "shows": [{"values": "pred"}], "labels": []}
FIELD = {"name": "map", "kind": "field", "shows": [{"values": "scores"}], "labels": [], "legend": True}
TWO = {"name": "plot", "count": 2}
TEXT = {"name": "summary", "kind": "text", "shows": [{"values": "table.error"}]}

RIGHT = [
    ("px.scatter(frame, 't', 'p', color='side', marginal_x='box').add_shape(line)", PARITY),
    ("px.scatter(frame, 'p', 't', color='p', render_mode='webgl').add_scatter(x=[-9, 2], y=[-9, 2])", PARITY),
    ("px.density_heatmap(frame, 't', 'p').add_shape(line)", PARITY),
    ("go.Figure(dots.update(x=list(truth), y=pred.astype('float32')), titles).add_shape(line)", PARITY),
    (
        "go.Figure(dots, titles | {'xaxis_range': [-9, 2], 'yaxis_range': [-9, 2]})"
        ".add_shape(type='line', x0=0, y0=0, x1=1, y1=1, xref='paper', yref='y domain')",
        PARITY,
    ),
    (
        "make_subplots(1, 2, x_title='a', y_title='b').add_trace(dots, 1, 2).add_shape(line, row=1, col=2)",
        PARITY,
    ),
    ("px.bar(x=means, y=names, error_x=abs(means) / 9)", BARS),
    ("px.histogram(x=names, y=means)", BARS),
    ("go.Figure(curves, titles).update_xaxes(type='log').add_hline(-7, annotation_text='mean')", CURVES),
    ("px.line(pd.DataFrame(scores, sizes), log_x=True)", CURVES),
    (
        "make_subplots(specs=[[{'secondary_y': True}]]).add_trace(curves[0])"
        ".add_trace(curves[1], secondary_y=True).update_layout(titles, xaxis_type='log')",
        CURVES,
    ),
    ("px.histogram(frame, 'p', color='side', histnorm='percent')", PREDICTIONS),
    ("go.Figure(go.Histogram(y=pred, nbinsy=2))", PREDICTIONS),
    ("px.box(frame, 'side', 'p')", PREDICTIONS | {"kind": "any"}),
    ("px.line(x=pd.date_range('2020', periods=40), y=pred)", PREDICTIONS | {"kind": "line"}),
    ("px.imshow(scores.round(2), x=names, text_auto=True)", FIELD),
    ("go.Figure(go.Contour(z=scores.tolist()))", FIELD),
    ("px.scatter(frame, 't', 'p', facet_col='side')", TWO),
    (
        "go.Figure(go.Table(cells={'values': [table.index, table.error]}))",
        TEXT,
    ),
]


@pytest.mark.parametrize(("figure", "panel"), RIGHT)
def test_a_right_figure_passes_and_can_be_redrawn(figure, panel, monkeypatch):
    read, reader = [], recorded_plotly.PlotlyFigure
    monkeypatch.setattr(
        recorded_plotly, "PlotlyFigure", lambda *given: read.append(reader(*given)) or read[-1]
    )
    assert verdict(f"{PLOTLY}{figure}.show()", panel).status == "pass"
    assert matplotlib.image.imread(io.BytesIO(draw(read[0]))).std() > 0.01


@pytest.mark.parametrize(
    ("figure", "panel", "complaint"),
    [
        ("go.Figure()", PARITY, "shows no data"),
        ("go.Figure(dots).add_shape(line)", PARITY, "has no label on its x or y axis"),
        ("go.Figure(dots, titles).add_hline(-3)", PARITY, "lacks the line y = x"),
        ("px.scatter(frame, 't', 't').add_shape(line)", PARITY, "does not show your `pred`"),
        ("px.line(frame, 't', 'p').add_shape(line)", PARITY, "has no points"),
        ("go.Figure(dots.update(visible='legendonly'), titles).add_shape(line)", PARITY, "does not show"),
        ("go.Figure(curves, titles)", CURVES, "needs a logarithmic x axis"),
        ("go.Figure(curves, titles).update_layout(xaxis_type='log', showlegend=False)", CURVES, "no legend"),
        ("go.Figure(curves, titles).update_xaxes(type='log').update_traces(name='')", CURVES, "no legend"),
        ("px.histogram(frame, 't')", PREDICTIONS, "does not show"),
        ("px.imshow(scores + 1)", FIELD, "does not show"),
        ("fig = go.Figure(dots, titles); fig.show(); fig.add_shape(line)", TWO, "drew 1 of the 2"),
        (
            "go.Figure(curves, {'yaxis2': {'overlaying': 'y'}}).update_traces(yaxis='y2', selector=1)",
            TWO,
            "drew 1 of the 2",
        ),
    ],
)
def test_a_faulty_figure_fails(figure, panel, complaint):
    finding = verdict(f"{PLOTLY}{figure}.show()", panel)
    assert finding.status == "fail" and complaint in finding.message


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("pio.show(fig.to_dict())", "pass"),
        ("fig.write_html(io.StringIO(), include_plotlyjs=False)", "pass"),
        ("pass", "fail"),
        ("fig = px.scatter_3d(frame, 't', 'p', 'p'); fig.show()", "review"),
    ],
)
def test_a_figure_counts_once_it_is_shown_or_written(ending, status):
    code = f"{PLOTLY}fig = go.Figure(dots, titles).add_shape(line)\n{ending}"
    assert verdict(code, PARITY).status == status
