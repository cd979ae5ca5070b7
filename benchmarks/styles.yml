# Correct ways to write `model-selection`, as edits to its solution. The students of a class take them in turn.
alternatives:
  - name: grids-from-a-helper
    why: A function builds the grids, and the settings come in another order.
    edits:
      - replace: "pipeline = Pipeline("
        with: |-
          def family(model, scaled, **settings):
              grid = {f"model__{name}": values for name, values in settings.items()}
              return {**grid, "model": [model], "scale": [StandardScaler() if scaled else "passthrough"]}

          pipeline = Pipeline(
      - replace: '{"scale": [StandardScaler()], "model": [Ridge()], "model__alpha": [1, 100]}'
        with: family(Ridge(), True, alpha=[1, 100])
      - replace: '{"scale": ["passthrough"], "model": [forest], "model__min_samples_leaf": [2, 8]}'
        with: family(forest, False, min_samples_leaf=[2, 8])
      - replace: "cv=outer_splits, scoring=SCORING, return_estimator=True"
        with: "return_estimator=True, scoring=SCORING, cv=outer_splits"

  - name: final-fit-on-arrays
    why: The last search and the test predictions get arrays.
    edits:
      - {replace: "clone(search).fit(X_dev, y_dev)", with: "clone(search).fit(X_dev.to_numpy(), y_dev.to_numpy())"}
      - {replace: best_model.predict(X_test), with: best_model.predict(X_test.to_numpy())}

  - name: parallel
    why: The searches ask for two jobs.
    edits:
      - {replace: "scoring=SCORING, cv=inner)", with: "scoring=SCORING, cv=inner, n_jobs=2)"}

  - name: looks-and-scores-again
    why: It prints the shape of the test rows, scores the frozen model once more, and draws with pandas.
    edits:
      - replace: pred_test = best_model.predict(X_test)
        with: |-
          print(X_test.shape, len(y_test))
          pred_test = best_model.predict(X_test)
          print(best_model.score(X_test, y_test))
      - replace: ax.barh(features, importance.importances_mean, xerr=importance.importances_std)
        with: pd.Series(importance.importances_mean, index=features).sort_values().plot.barh(ax=ax)

  - name: other-data
    why: It tries a search on another data set as well.
    edits:
      - replace: test_results.round(3)
        with: |-
          from sklearn.datasets import load_diabetes
          GridSearchCV(Ridge(), {"alpha": [0.1, 1, 10]}, cv=3).fit(*load_diabetes(return_X_y=True))
          test_results.round(3)

  - name: loop-by-hand
    why: A loop replaces cross_validate.
    edits:
      - replace: nested = cross_validate(search, X_dev, y_dev, cv=outer_splits, scoring=SCORING, return_estimator=True)
        with: |-
          nested = {"test_score": [], "estimator": []}
          for train, held in outer_splits:
              fitted = clone(search).fit(X_dev.iloc[train], y_dev.iloc[train])
              nested["estimator"].append(fitted)
              nested["test_score"].append(fitted.score(X_dev.iloc[held], y_dev.iloc[held]))
      - {replace: '-nested["test_score"]', with: '-np.array(nested["test_score"])'}

  - name: arrays-throughout
    why: The data are arrays from the start.
    edits:
      - {replace: "X = esol[features]", with: "X = esol[features].to_numpy()"}
      - {replace: "y = esol[TARGET]", with: "y = esol[TARGET].to_numpy()"}
      - {replace: "X_dev.iloc[held_out], y_dev.iloc[held_out]", with: "X_dev[held_out], y_dev[held_out]"}

  - name: fresh-index
    why: Both parts get a fresh index, and pyplot draws the parity plot.
    edits:
      - replace: "X, y, test_size=0.2, random_state=42)"
        with: |-
          X, y, test_size=0.2, random_state=42)
          X_dev, X_test, y_dev, y_test = (part.reset_index(drop=True) for part in (X_dev, X_test, y_dev, y_test))
      - replace: |
          fig, ax = plt.subplots(figsize=(5, 5), layout="constrained")
          ax.scatter(y_test, pred_test, s=16, alpha=0.6)
          ax.plot([-10, 2], [-10, 2], "k--", linewidth=1)
          ax.set(xlabel="Measured log S", ylabel="Predicted log S", title="The frozen model on the test rows")
        with: |
          plt.plot(y_test, pred_test, ".")
          plt.plot(y_test, y_test)
          plt.xlabel("Measured log S")
          plt.ylabel("Predicted log S")

  - name: splitter-for-folds
    why: The outer splitter is passed in place of its folds, and `search` itself makes the last fit.
    edits:
      - {replace: "search, X_dev, y_dev, cv=outer_splits", with: "search, X_dev, y_dev, cv=outer"}
      - {replace: "DummyRegressor(), X_dev, y_dev, cv=outer_splits", with: "DummyRegressor(), X_dev, y_dev, cv=outer"}
      - {replace: "final_search = clone(search).fit", with: "final_search = search.fit"}

  - name: grids-backwards
    why: The families are searched in another order.
    edits:
      - {replace: "GridSearchCV(pipeline, grids,", with: "GridSearchCV(pipeline, grids[::-1],"}
