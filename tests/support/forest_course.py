"""The tiny course, with a solution that also makes fits worth reusing."""

from tests.support.course import SOLUTION, make_course

FITS = """\
from sklearn.ensemble import RandomForestRegressor
from sklearn.svm import SVR

forest = RandomForestRegressor(n_estimators=10, random_state=0).fit(X_train, y_train)
machine = SVR(C=1000).fit(X_train, y_train)
print(forest.predict(X_train).sum(), machine.predict(X_train).sum())
slopes = model.coef_
"""


def make_forest_course(root):
    return make_course(root, solution=SOLUTION.replace("slopes = model.coef_\n", FITS))
