mistakes:
  - name: mean-absolute-error
    why: Takes the mean absolute error for the RMSE.
    edits:
      - replace: np.sqrt(np.mean((train["rent"] - train["rent"].mean()) ** 2))
        with: np.mean(np.abs(train["rent"] - train["rent"].mean()))
    caught_by: baseline_error
    costs: [1]
  - name: straight-line
    why: Fits the raw numbers, so it misses the curve and earns partial credit.
    edits:
      - {replace: FunctionTransformer(np.log), with: '"passthrough"'}
      - {replace: 'np.log(train["rent"])', with: 'train["rent"]'}
      - {replace: np.exp(model.predict(flats)), with: model.predict(flats)}
    caught_by: sealed_score
    costs: [2]
  - name: prepared-with-the-test-flats
    why: Learns the mean age from both files.
    edits:
      - replace: model.fit(train.drop(columns="rent"), np.log(train["rent"]))
        with: |-
          prepare.fit(pd.concat([train.drop(columns="rent"), test]))
          model[-1].fit(prepare.transform(train), np.log(train["rent"]))
    caught_by: no_leakage
    costs: [2]
  - name: ignores-its-argument
    why: Predicts the test flats, whichever it is given.
    edits: [{replace: model.predict(flats), with: model.predict(test)}]
    caught_by: sealed_score
    costs: [2]
  - name: rents-under-other-ids
    why: Sorts the flats, but not their ids.
    edits: [{replace: predict_rent(test), with: 'predict_rent(test.sort_values("id"))'}]
    caught_by: file_score
    costs: [3]

alternatives:
  - name: boosted-trees
    why: Reaches the target with another model.
    edits:
      - replace: from sklearn.linear_model import LinearRegression
        with: from sklearn.ensemble import GradientBoostingRegressor
      - {replace: LinearRegression(), with: GradientBoostingRegressor(random_state=0)}
  - name: least-squares-by-hand
    why: Prepares the columns and solves for the weights with NumPy.
    edits:
      - replace: model.fit(train.drop(columns="rent"), np.log(train["rent"]))
        with: |-
          def design(flats):
              districts = [flats["district"] == name for name in sorted(set(train["district"]))]
              age = flats["age"].fillna(train["age"].mean())
              return np.column_stack([np.log(flats[["area", "distance"]]), age, *districts])
          weights = np.linalg.lstsq(design(train), np.log(train["rent"]))[0]
      - {replace: model.predict(flats), with: design(flats) @ weights}
  - name: file-in-another-form
    why: Sorts the rows, keeps pandas' index and writes no header.
    edits:
      - replace: submission.to_csv("predictions.csv", index=False)
        with: submission.sort_values("rent").to_csv("predictions.csv", header=False)
