mistakes:
  - name: scaled-by-range
    why: Each descriptor is scaled to 0-1 by hand before the split, with the range of all rows.
    edits:
      - replace: X = esol[features]
        with: X = (esol[features] - esol[features].min()) / (esol[features].max() - esol[features].min())
    caught_by: no_leakage
    costs: [1]

  - name: another-split-seed
    why: The split has seed 0. Every later number differs, and is right for that split.
    edits:
      - {replace: "X, y, test_size=0.2, random_state=42", with: "X, y, test_size=0.2, random_state=0"}
    caught_by: split_seed
    costs: [1]

  - name: test-rows-drawn-again
    why: A second split with another seed supplies the test rows, so most are development rows too.
    edits:
      - replace: "X, y, test_size=0.2, random_state=42)"
        with: |-
          X, y, test_size=0.2, random_state=42)
          _, X_test, _, y_test = train_test_split(X, y, test_size=0.2, random_state=1)
    caught_by: split_disjoint
    costs: [1]

  - name: svr-unscaled
    why: SVR gets the raw descriptors.
    edits:
      - {replace: '"scale": [StandardScaler()], "model": [SVR()]', with: '"scale": ["passthrough"], "model": [SVR()]'}
    caught_by: scaling_where_needed
    costs: [2]

  - name: unshuffled-outer-folds
    why: The outer folds are consecutive. Tasks 3 to 5 are right for those folds.
    edits:
      - {replace: "outer = KFold(n_splits=3, shuffle=True, random_state=42)", with: outer = KFold(n_splits=3)}
    caught_by: seeded_folds
    costs: [2]

  - name: wider-grid
    why: Ridge gets two more values of alpha, which makes twelve configurations.
    edits:
      - {replace: '"model__alpha": [1, 100]', with: '"model__alpha": [0.01, 1, 10, 100]'}
    caught_by: search_budget
    costs: [3]

  - name: folds-not-listed
    why: outer_splits is a generator, so the later tasks ask outer for its folds again.
    edits:
      - {replace: list(outer.split(X_dev)), with: outer.split(X_dev)}
      - {replace: "search, X_dev, y_dev, cv=outer_splits", with: "search, X_dev, y_dev, cv=outer"}
      - {replace: "DummyRegressor(), X_dev, y_dev, cv=outer_splits", with: "DummyRegressor(), X_dev, y_dev, cv=outer"}
      - {replace: "outer_splits[0][1]", with: "next(outer.split(X_dev))[1]"}
    caught_by: seeded_folds
    costs: [2]

  - name: nested-on-all-rows
    why: The search and the baseline are cross-validated on the whole table.
    edits:
      - {replace: "search, X_dev, y_dev, cv=outer_splits", with: "search, X, y, cv=outer"}
      - {replace: "DummyRegressor(), X_dev, y_dev, cv=outer_splits", with: "DummyRegressor(), X, y, cv=outer"}
    caught_by: no_leakage
    costs: [3]

  - name: inner-score-as-outer
    why: The table reports each search's own best score as its outer RMSE.
    edits:
      - replace: '"outer RMSE": -nested["test_score"]'
        with: '"outer RMSE": [-fitted.best_score_ for fitted in nested["estimator"]]'
    caught_by: outer_scores
    costs: [3]

  - name: baseline-on-other-folds
    why: The baseline is cross-validated with cv=3, which makes other folds.
    edits:
      - {replace: "DummyRegressor(), X_dev, y_dev, cv=outer_splits", with: "DummyRegressor(), X_dev, y_dev, cv=3"}
    caught_by: baseline_on_same_folds
    costs: [4]

  - name: importance-on-training-rows
    why: The shuffled rows are those that the fold's winner was fitted on.
    edits:
      - {replace: "held_out = outer_splits[0][1]", with: "held_out = outer_splits[0][0]"}
    caught_by: rows_unseen_by_winner
    costs: [5]

  - name: importance-in-r2
    why: With no scoring given, the importances are falls in R2, under an axis that says RMSE.
    edits:
      - {replace: "y_held, scoring=SCORING, n_repeats", with: "y_held, n_repeats"}
    caught_by: rises_in_rmse
    costs: [5]

  - name: another-shuffle-seed
    why: The permutations have seed 0.
    edits:
      - {replace: "n_repeats=10, random_state=42", with: "n_repeats=10, random_state=0"}
    caught_by: rises_in_rmse
    costs: [5]

  - name: unlabelled-bars
    why: The value axis of the bar chart has no label.
    edits:
      - {replace: 'ax.set_xlabel("Rise in validation RMSE when shuffled (log S)")', with: 'ax.set_ylabel("Descriptor")'}
    caught_by: figure_panels
    costs: [5]

  - name: best-fold-as-final
    why: The search with the best outer score is kept, and nothing is fitted on all the development rows.
    edits:
      - replace: final_search = clone(search).fit(X_dev, y_dev)
        with: final_search = nested["estimator"][nested["test_score"].argmax()]
    caught_by: final_search_on_development_rows
    costs: [6]

  - name: peek-before-freezing
    why: A helper scores the final search on half of the test rows while task 6 is still choosing.
    edits:
      - replace: best_model = final_search.best_estimator_
        with: |-
          def quick_look(model, rows, truth):
              return np.abs(model.predict(rows[:113]) - truth[:113]).mean()
          print(quick_look(final_search, X_test, y_test))
          best_model = final_search.best_estimator_
    caught_by: test_once
    costs: [6]

  - name: predictions-improved
    why: The predictions are moved half way to the true values before they are scored and drawn.
    edits:
      - replace: pred_test = best_model.predict(X_test)
        with: pred_test = (best_model.predict(X_test) + y_test.to_numpy()) / 2
    caught_by: frozen_predictions
    costs: [7]

  - name: metric-arguments-swapped
    why: The predictions go first in each metric, which changes R2.
    edits:
      - {replace: "metric(y_test, predicted)", with: "metric(predicted, y_test)"}
    caught_by: candidate_scores
    costs: [7]

  - name: other-descriptors-and-share
    why: One descriptor is the wrong column, and the split holds out the default quarter.
    edits:
      - {replace: '"Number of Rings"', with: '"Minimum Degree"'}
      - {replace: "X, y, test_size=0.2, ", with: "X, y, "}
    caught_by: [five_descriptors, fifth_held_out]
    costs: [1]

  - name: predicted-solubility-as-target
    why: The target is the column of Delaney's own predictions. The later tasks are right for that target.
    edits:
      - {replace: "y = esol[TARGET]", with: 'y = esol["ESOL predicted log solubility in mols per litre"]'}
    caught_by: descriptors_and_solubility
    costs: [1]

  - name: another-search
    why: A step has another name, ridge another alpha and the forest fewer trees, and cv=3 replaces the inner folds.
    edits:
      - {replace: '[("scale", StandardScaler()), ("model", Ridge())]', with: '[("scaler", StandardScaler()), ("model", Ridge())]'}
      - {replace: '"scale": [StandardScaler()], "model": [Ridge()], "model__alpha": [1, 100]', with: '"model": [Ridge()], "model__alpha": [1, 10]'}
      - {replace: '"scale": ["passthrough"], "model": [forest]', with: '"scaler": ["passthrough"], "model": [forest]'}
      - {replace: '"scale": ["passthrough"], "model": [boosting]', with: '"scaler": ["passthrough"], "model": [boosting]'}
      - {replace: '"scale": [StandardScaler()], "model": [SVR()]', with: '"model": [SVR()]'}
      - {replace: "n_estimators=60, max_features", with: "n_estimators=10, max_features"}
      - {replace: cv=inner, with: cv=3}
    caught_by: [two_steps, ten_configurations, fixed_settings, search_settings]
    costs: [2]

  - name: not-nested
    why: The search runs once on all the development rows, and only its winner is cross-validated.
    edits:
      - {replace: "cross_validate(search, ", with: "cross_validate(search.fit(X_dev, y_dev).best_estimator_, "}
      - {replace: -fitted.best_score_, with: -search.best_score_}
      - {replace: 'fitted.best_estimator_["model"]', with: 'fitted["model"]'}
      - {replace: 'nested["estimator"][0].best_estimator_', with: 'nested["estimator"][0]'}
    caught_by: search_in_each_fold
    costs: [3]

  - name: wrong-values-kept
    why: The mean of all inner scores, class names of wrappers, NumPy's SD, the last fold's winner, and a model without its scaler.
    edits:
      - {replace: -fitted.best_score_, with: '-fitted.cv_results_["mean_test_score"].mean()'}
      - {replace: 'type(fitted.best_estimator_["model"])', with: type(fitted.best_estimator_)}
      - replace: summary.round(3)
        with: summary.loc["std"] = np.std(outer_results[summary.columns].to_numpy(), axis=0)
      - {replace: 'nested["estimator"][0]', with: 'nested["estimator"][-1]'}
      - {replace: best_model = final_search.best_estimator_, with: 'best_model = final_search.best_estimator_["model"]'}
      - {replace: 'type(best_model["model"])', with: type(final_search.best_estimator_)}
    caught_by: [inner_scores, fold_families, summary_of_folds, first_folds_winner, winner_is_kept, family_is_named]
    costs: [3, 4, 5, 6]

  - name: median-and-plain-accuracy
    why: The baseline predicts the median, and the classifier is searched and scored by plain accuracy.
    edits:
      - {replace: baseline = DummyRegressor(), with: 'baseline = DummyRegressor(strategy="median")'}
      - {replace: 'cancer_grids, scoring="balanced_accuracy", ', with: "cancer_grids, "}
      - {replace: 'benign_dev, scoring="balanced_accuracy", ', with: "benign_dev, "}
    caught_by: [baseline_scores, classifier_search, classifier_outer_scores, classifier_test_score]
    costs: [7, 9]

alternatives:
  - name: pandas-plots
    why: Both figures are drawn by pandas, with the bars sorted and the identity line from axline.
    edits:
      - replace: ax.barh(features, importance.importances_mean, xerr=importance.importances_std)
        with: pd.Series(importance.importances_mean, index=features).sort_values().plot.barh(ax=ax)
      - replace: ax.scatter(y_test, pred_test, s=16, alpha=0.6)
        with: 'pd.DataFrame({"measured": y_test, "predicted": pred_test}).plot.scatter("measured", "predicted", ax=ax)'
      - {replace: 'ax.plot([-10, 2], [-10, 2], "k--", linewidth=1)', with: "ax.axline((0, 0), slope=1)"}

  - name: pyplot-calls
    why: The figures are drawn by pyplot, with upright bars, and the parity plot has its axes the other way round.
    edits:
      - replace: |
          fig, ax = plt.subplots(figsize=(7, 3.2), layout="constrained")
          ax.barh(features, importance.importances_mean, xerr=importance.importances_std)
          ax.set_xlabel("Rise in validation RMSE when shuffled (log S)")
          ax.set_title("What the winner of fold 1 relies on")
        with: |
          plt.bar(range(5), importance["importances_mean"], tick_label=features)
          plt.ylabel("Rise in RMSE (log S)")
      - replace: |
          fig, ax = plt.subplots(figsize=(5, 5), layout="constrained")
          ax.scatter(y_test, pred_test, s=16, alpha=0.6)
          ax.plot([-10, 2], [-10, 2], "k--", linewidth=1)
          ax.set(xlabel="Measured log S", ylabel="Predicted log S", title="The frozen model on the test rows")
        with: |
          plt.plot(pred_test, y_test, ".")
          plt.plot(y_test, y_test)
          plt.xlabel("Predicted")
          plt.ylabel("Measured")

  - name: arrays-throughout
    why: The data are float32 arrays from the start, with the descriptors in another order.
    edits:
      - {replace: "X = esol[features]", with: "features = sorted(features, reverse=True)\nX = esol[features].to_numpy(np.float32)"}
      - {replace: "y = esol[TARGET]", with: "y = esol[TARGET].to_numpy()"}
      - {replace: "X_dev.iloc[held_out], y_dev.iloc[held_out]", with: "X_dev[held_out], y_dev[held_out]"}

  - name: single-precision
    why: The descriptors and the target are float32, which moves every result a little.
    edits:
      - {replace: "X = esol[features]", with: 'X = esol[features].astype("float32")'}
      - {replace: "y = esol[TARGET]", with: 'y = esol[TARGET].astype("float32")'}

  - name: loops-by-hand
    why: Loops replace cross_validate and cross_val_score, and NumPy works out the errors.
    edits:
      - replace: nested = cross_validate(search, X_dev, y_dev, cv=outer_splits, scoring=SCORING, return_estimator=True)
        with: |-
          nested = {"test_score": [], "estimator": []}
          for train, held in outer_splits:
              fitted = clone(search).fit(X_dev.iloc[train], y_dev.iloc[train])
              errors = fitted.predict(X_dev.iloc[held]) - y_dev.iloc[held]
              nested["estimator"].append(fitted)
              nested["test_score"].append(-np.sqrt(np.mean(errors**2)))
      - {replace: '-nested["test_score"]', with: '-np.array(nested["test_score"])'}
      - replace: baseline_scores = cross_val_score(DummyRegressor(), X_dev, y_dev, cv=outer_splits, scoring=SCORING)
        with: |-
          baseline_scores = -np.array(
              [np.sqrt(np.mean((y_dev.iloc[held] - y_dev.iloc[train].mean()) ** 2)) for train, held in outer_splits]
          )

  - name: predictions-in-batches
    why: A helper function predicts the test rows 50 at a time, through the search object.
    edits:
      - replace: pred_test = best_model.predict(X_test)
        with: |-
          def in_batches(model, rows):
              return np.concatenate([model.predict(rows[at : at + 50]) for at in range(0, len(rows), 50)])
          pred_test = pd.Series(in_batches(final_search, X_test), index=X_test.index)

  - name: grids-of-models
    why: The ridge settings are in the models themselves, the grids run backwards, and search is fitted in place.
    edits:
      - replace: '{"scale": [StandardScaler()], "model": [Ridge()], "model__alpha": [1, 100]}'
        with: '{"model": (Ridge(100.0, random_state=42), Ridge(1.0, random_state=42))}'
      - {replace: '"scale": ["passthrough"], "model": [forest]', with: '"scale": [None], "model": [forest]'}
      - {replace: '"model__C": [1, 10]', with: '"model__C": np.logspace(0, 1, 2)'}
      - {replace: "GridSearchCV(pipeline, grids,", with: "GridSearchCV(pipeline, grids[::-1],"}
      - {replace: "final_search = clone(search).fit", with: "final_search = search.fit"}
      - {replace: "best_model = final_search.best_estimator_", with: "best_model = clone(final_search.best_estimator_).fit(X_dev, y_dev)"}

  - name: rounded-tables
    why: The tables are rounded as they are stored, and the outer splitter is passed in place of its folds.
    edits:
      - {replace: "outer_results.round(3)", with: "outer_results = outer_results.round(3)"}
      - {replace: "summary.round(3)", with: "summary = summary.round(3)"}
      - {replace: "test_results.round(3)", with: "test_results = test_results.round(2).iloc[::-1]"}
      - {replace: "search, X_dev, y_dev, cv=outer_splits", with: "search, X_dev, y_dev, cv=outer"}

  - name: explores-first
    why: A scaler and a PCA of all rows feed only a plot, and both parts get a fresh index.
    edits:
      - replace: "X, y, test_size=0.2, random_state=42)"
        with: |-
          X, y, test_size=0.2, random_state=42)
          X_dev, X_test, y_dev, y_test = (part.reset_index(drop=True) for part in (X_dev, X_test, y_dev, y_test))
          from sklearn.decomposition import PCA
          plt.scatter(*PCA(2).fit_transform(StandardScaler().fit_transform(X)).T)
          plt.show()
