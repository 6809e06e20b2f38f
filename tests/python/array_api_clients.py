"""Libraries that are written against the Array API, on Frit's arrays and on NumPy's.

SciPy reads SCIPY_ARRAY_API on import, so test_array_api.py runs this in a process of its own.
"""

import einops
import einops.array_api
import numpy as np
import pytest
import scipy.cluster.vq
import scipy.fft
import scipy.integrate
import scipy.special
import scipy.stats
import sklearn
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge
from sklearn.metrics import accuracy_score, r2_score
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import frit

TOLERANCES = {"float32": 2e-3, "float64": 1e-9}


@pytest.fixture(params=TOLERANCES)
def agree(request, rng):
    """Checks that program(x, y, labels) gives Frit arrays that are near its results on NumPy's."""
    labels = np.arange(90) % 3
    x = (rng.standard_normal((90, 6)) * np.arange(1, 7) + 4 * labels[:, None]).astype(request.param)
    y = (x @ rng.standard_normal(6) + rng.standard_normal(90)).astype(request.param)
    tolerance = TOLERANCES[request.param]

    def check(program):
        with sklearn.config_context(array_api_dispatch=True):
            results = program(*map(frit.asarray, (x, y, labels)))
        for got, want in zip(results, program(x, y, labels), strict=True):
            assert isinstance(got, float if isinstance(got, float) and np.ndim(want) == 0 else frit.array)
            assert np.shape(got) == np.shape(want)
            np.testing.assert_allclose(got, want, rtol=tolerance, atol=tolerance)

    return check


@pytest.mark.parametrize("solver", ["full", "covariance_eigh", "randomized"])
def test_pca(agree, solver):
    def program(x, y, labels):
        model = PCA(3, svd_solver=solver, power_iteration_normalizer="QR", random_state=0).fit(x)
        reduced = model.transform(x)
        return (
            model.components_,
            model.explained_variance_,
            reduced,
            model.inverse_transform(reduced),
            model.score(x),
        )

    agree(program)


def test_ridge(agree):
    def program(x, y, labels):
        model = Ridge(alpha=0.5, solver="svd").fit(x, y)
        return model.coef_, model.intercept_, model.predict(x), r2_score(y, model.predict(x))

    agree(program)


def test_linear_discriminant_analysis(agree):
    def program(x, y, labels):
        model = LinearDiscriminantAnalysis().fit(x, labels)
        predicted = model.predict(x)
        return model.coef_, predicted, model.predict_proba(x), accuracy_score(labels, predicted)

    agree(program)


def test_scalers(agree):
    agree(lambda x, y, labels: [scaler().fit_transform(x) for scaler in (MinMaxScaler, StandardScaler)])


SCIPY_CALLS = {
    "fft": lambda x, y: [scipy.fft.fft(y), scipy.fft.irfft2(scipy.fft.rfft2(x)), scipy.fft.fftshift(x)],
    "softmax": lambda x, y: [scipy.special.softmax(x, axis=1), scipy.special.logsumexp(x, axis=0)],
    "moments": lambda x, y: [scipy.stats.zscore(x), scipy.stats.skew(x), scipy.stats.sem(y)],
    "ttest": lambda x, y: scipy.stats.ttest_ind(x[:40], x[40:]),
    "pearsonr": lambda x, y: scipy.stats.pearsonr(x[:, 0], y),
    "ranks": lambda x, y: [scipy.stats.rankdata(y), scipy.stats.gmean(abs(x))],
    "integrate": lambda x, y: [scipy.integrate.trapezoid(x, axis=0), scipy.integrate.simpson(y)],
    "whiten": lambda x, y: [scipy.cluster.vq.whiten(x)],
}


@pytest.mark.parametrize("name", SCIPY_CALLS)
def test_scipy(agree, name):
    agree(lambda x, y, labels: SCIPY_CALLS[name](x, y))


def test_einops(agree):
    def program(x, y, labels):
        api = einops.array_api if isinstance(x, frit.array) else einops
        packed, shapes = api.pack([x, y], "n *")
        return [
            api.rearrange(x, "(a b) (c d) -> d (b c) a", a=9, c=2),
            api.reduce(x, "(a b) c -> c a", "max", b=10),
            api.repeat(y, "n -> k n", k=2),
            packed,
            *api.unpack(packed, shapes, "n *"),
        ]

    agree(program)
