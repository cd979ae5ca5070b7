# `autograder verify` makes each edit to the solution, and grades the result.
mistakes:
  - name: wrong-share
    why: Holds out 40% of the rows.
    edits: [{replace: "test_size=0.25", with: "test_size=0.4"}]
    caught_by: quarter_held_out
    costs: [1]
  - name: another-seed
    why: Splits with another seed. The later tasks are right for that split.
    edits: [{replace: "0.25, random_state=0", with: "0.25, random_state=1"}]
    caught_by: seeded_split
    costs: [1]
  - name: search-on-everything
    why: Tunes on all rows, test rows included.
    edits: [{replace: "search.fit(X_train, y_train)", with: "search.fit(X, y)"}]
    caught_by: no_leakage
    costs: [2]
  - name: too-many-settings
    why: Tries nine settings where six are allowed.
    edits: [{replace: "[1, 3, 5, 15]", with: "[1, 2, 3, 4, 5, 6, 8, 10, 15]"}]
    caught_by: search_budget
    costs: [2]
  - name: no-scaling
    why: Leaves out the scaler.
    edits: [{replace: "make_pipeline(StandardScaler(), ", with: "make_pipeline("}]
    caught_by: best_model
    costs: [2]
  - name: early-look
    why: Scores the winner on the test rows in task 2.
    edits:
      - replace: "cv_rmse = -search.best_score_"
        with: |
          cv_rmse = -search.best_score_
          print(model.score(X_test, y_test))
    caught_by: test_once
    costs: [2]
  - name: typed-in-predictions
    why: Hands in the true values as predictions.
    edits: [{replace: "model.predict(X_test)", with: "y_test.to_numpy()"}]
    caught_by: predictions_are_the_models
    costs: [3]
  - name: squared-error
    why: Reports the MSE as the RMSE.
    edits: [{replace: "(y_test, predictions)\n\n", with: "(y_test, predictions) ** 2\n\n"}]
    caught_by: error_matches_predictions
    costs: [3]
  - name: unlabelled-plot
    why: Leaves the axes unlabelled.
    edits: [{replace: "ax.set(xlabel=", with: "dict(xlabel="}]
    caught_by: figure_panels
    costs: [3]

alternatives:
  - name: arrays
    why: Works on NumPy arrays.
    edits: [{replace: "train_test_split(X, y,", with: "train_test_split(X.to_numpy(), y.to_numpy(),"}]
  - name: plain-loop
    why: Compares the settings in a loop, without a search object.
    edits:
      - replace: |
          search.fit(X_train, y_train)
          model = search.best_estimator_
          cv_rmse = -search.best_score_
        with: |
          from sklearn.model_selection import cross_val_score

          errors = {}
          for k in (1, 3, 5, 15):
              candidate = make_pipeline(StandardScaler(), KNeighborsRegressor(k))
              scores = cross_val_score(candidate, X_train, y_train, cv=folds, scoring="neg_root_mean_squared_error")
              errors[candidate] = -scores.mean()
          model = min(errors, key=errors.get).fit(X_train, y_train)
          cv_rmse = errors[model]
  - name: search-as-model
    why: Keeps the fitted search as the model, and plots through pyplot.
    edits:
      - {replace: "model = search.best_estimator_", with: "model = search"}
      - {replace: "ax.scatter(y_test, predictions)", with: "plt.plot(predictions, y_test, 'o')"}
