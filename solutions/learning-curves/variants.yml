mistakes:
  - name: learning-curve-from-test-rows
    why: The learning curve scores each network on the test rows.
    edits:
      - {replace: "*evaluate(model, first_rows), *evaluate(model, val_set)", with: "*evaluate(model, first_rows), *evaluate(model, test_set)"}
    caught_by: test_once
    costs: [6]
  - name: test-accuracy-each-epoch
    why: The training loop also watches the test rows, "only to look".
    edits:
      - {replace: "    records = []\n", with: "    records, watched = [], []\n"}
      - {replace: "        records.append(", with: "        watched.append(evaluate(model, test_set)[1])\n        records.append("}
    caught_by: test_once
    costs: [4]
  - name: training-on-test-rows
    why: The network is trained on every row of the data set.
    edits:
      - {replace: "history = train(network, train_set)", with: "history = train(network, Subset(dataset, list(range(938))))"}
    caught_by: no_leakage
    costs: [4]
  - name: scaled-with-all-rows
    why: The mean and standard deviation come from all 938 rows.
    edits:
      - {replace: "X_train.mean(dim=0), X_train.std(dim=0)", with: "dataset.X.mean(dim=0), dataset.X.std(dim=0)"}
    caught_by: no_leakage
    costs: [4]
  - name: hidden-size-tuned-on-test-rows
    why: The hidden size is chosen by test accuracy.
    edits:
      - {replace: "evaluate(candidates[hidden], val_set)", with: "evaluate(candidates[hidden], test_set)"}
    caught_by: test_once
    costs: [8]
  - name: gradients-never-zeroed
    why: Gradients pile up from batch to batch.
    edits:
      - {replace: "            optimiser.zero_grad()\n", with: ""}
    caught_by: train_takes_adam_steps
    costs: [4]
  - name: one-network-for-all-sizes
    why: The learning curve goes on training one network.
    edits:
      - {replace: "points = []\n", with: "points = []\nmodel = make_network(32)\n"}
      - {replace: "    model = make_network(32)\n", with: ""}
    caught_by: each_size_has_a_new_network
    costs: [6]
  - name: slips-in-the-first-half
    why: Another seed, a variance for a deviation, a softmax before the loss, a summed loss and a map of unscaled points each cost their own task.
    edits:
      - {replace: "torch.Generator().manual_seed(SEED)", with: "torch.Generator().manual_seed(7)"}
      - {replace: "X_train.std(dim=0)", with: "X_train.var(dim=0)"}
      - {replace: "nn.Linear(hidden, 4))", with: "nn.Linear(hidden, 4), nn.Softmax(dim=1))"}
      - {replace: "cross_entropy(logits, y)", with: "cross_entropy(logits, y, reduction='sum')"}
      - {replace: "network(standardise(grid))", with: "network(grid)"}
    caught_by:
      - split_is_as_asked
      - scale_comes_from_training_rows
      - network_is_linear_relu_linear
      - evaluate_is_right
      - network_map_is_the_networks
    costs: [2, 3, 4, 5]
  - name: typed-in-results
    why: Hoped-for numbers take the place of computed ones.
    edits:
      - {replace: "plot_scores(learning_curve[", with: "learning_curve['val_accuracy'] = np.linspace(0.55, 0.7, 8)\nplot_scores(learning_curve["}
      - {replace: "knn.score(standardise(X_val), y_val)", with: "0.645"}
      - {replace: "evaluate(candidates[hidden], val_set)[1]", with: "0.6 + hidden / 1000"}
      - {replace: "evaluate(best_network, test_set)[1]", with: "0.62"}
    caught_by: [curve_scores_the_validation_rows, knn_is_validated, hidden_sizes_are_validated, chosen_network_is_tested]
    costs: [6, 7, 8, 9]
  - name: each-batch-scaled-by-itself
    why: standardise uses the statistics of its argument. It is charged once, where it first scales held-out rows.
    edits:
      - {replace: "return (X - mean) / std", with: "return (X - X.mean(dim=0)) / X.std(dim=0)"}
    caught_by: no_leakage
    costs: [4]
  - name: wrong-values-kept
    why: A fixed length, baselines on the wrong rows, a count of tensors, half the epochs, the worst size and the wrong n.
    edits:
      - {replace: "return len(self.y)", with: "return 938"}
      - {replace: "(y_val == majority_class)", with: "(y_train == majority_class)"}
      - {replace: "sum(parameter.numel() for", with: "sum(1 for"}
      - {replace: "epochs=100", with: "epochs=50"}
      - {replace: "[n, *evaluate(model, first_rows)", with: "[n, *evaluate(model, train_set)"}
      - {replace: "plot_boundary(knn_map,", with: "plot_boundary(network_map,"}
      - {replace: "max(HIDDEN_SIZES, key", with: "min(HIDDEN_SIZES, key"}
      - {replace: "(test_set[:][1] == majority_class)", with: "(y_val == majority_class)"}
      - {replace: "/ len(test_set))", with: "/ len(dataset))"}
    caught_by:
      - dataset_gives_examples
      - baseline_is_the_largest_class
      - parameters_are_counted
      - network_is_trained_as_asked
      - history_follows_the_training
      - curve_scores_its_training_rows
      - knn_map_is_the_models
      - best_network_is_the_winner
      - baseline_is_tested
      - standard_error_is_right
    costs: [1, 2, 3, 4, 6, 7, 8, 9]
  - name: unscaled-neighbours
    why: k-NN measures distance in GPa, so hardness hardly counts.
    edits:
      - {replace: ".fit(standardise(X_train), y_train)", with: ".fit(X_train, y_train)"}
      - {replace: "knn.score(standardise(X_val), y_val)", with: "knn.score(X_val, y_val)"}
      - {replace: "knn.predict(standardise(grid))", with: "knn.predict(grid)"}
    caught_by: knn_is_fitted_as_asked
    costs: [7]
  - name: instructions-missed
    why: Hardness comes before modulus, the network has no seed, and the boundaries lack the training rows.
    edits:
      - {replace: 'table[["modulus", "hardness"]]', with: 'table[["hardness", "modulus"]]'}
      - {replace: "    torch.manual_seed(SEED)\n", with: ""}
      - {replace: "plot_classes(ax, X_train, y_train)", with: 'ax.set(xlabel="Modulus (GPa)", ylabel="Hardness (GPa)")'}
    caught_by: [dataset_holds_the_indents, network_is_seeded, network_boundary_is_drawn]
    costs: [1, 3, 5, 7]

alternatives:
  - name: module-class-and-batched-evaluation
    why: The network is a class, and evaluation goes through a DataLoader.
    edits:
      - replace: "    return nn.Sequential(nn.Linear(2, hidden), nn.ReLU(), nn.Linear(hidden, 4))"
        with: |2-
              class Net(nn.Module):
                  def __init__(self):
                      super().__init__()
                      self.first, self.second = nn.Linear(2, hidden), nn.Linear(hidden, 4)

                  def forward(self, x):
                      return self.second(torch.relu(self.first(x)))

              return Net()
      - replace: |2
              X, y = rows[:]
              with torch.no_grad():
                  logits = model(standardise(X))
        with: |2
              model.eval()
              batches = list(DataLoader(rows, batch_size=256))
              y = torch.cat([labels for _, labels in batches])
              with torch.inference_mode():
                  logits = torch.cat([model(standardise(X)) for X, _ in batches])
  - name: scikit-learn-scaler-and-pipeline
    why: Scaling is a StandardScaler, and k-NN carries its own in a pipeline.
    edits:
      - replace: "mean, std = X_train.mean(dim=0), X_train.std(dim=0)"
        with: |-
          from sklearn.pipeline import make_pipeline
          from sklearn.preprocessing import StandardScaler
          scaler = StandardScaler().fit(X_train.numpy())
      - {replace: "return (X - mean) / std", with: "return torch.from_numpy(scaler.transform(X.numpy()))"}
      - replace: "KNeighborsClassifier(n_neighbors=5).fit(standardise(X_train), y_train)"
        with: "make_pipeline(StandardScaler(), KNeighborsClassifier()).fit(X_train.numpy(), y_train.numpy())"
      - {replace: "knn.score(standardise(X_val), y_val)", with: "(knn.predict(X_val.numpy()) == y_val.numpy()).mean()"}
      - {replace: "knn.predict(standardise(grid))", with: "knn.predict(grid.numpy())"}
  - name: contours-pandas-plots-and-reuse
    why: Other plotting calls, the curve read from each history, and task 4's network reused in task 8.
    edits:
      - {replace: "ax.pcolormesh(grid_modulus, grid_hardness, class_map, **REGION_STYLE)", with: "ax.contourf(grid_modulus, grid_hardness, class_map, alpha=0.3)"}
      - replace: "plot_scores(history.index + 1, history, \"Epoch\")"
        with: |-
          history[["train_loss", "val_loss"]].plot(xlabel="Epoch", ylabel="Loss")
          (100 * history[["train_accuracy", "val_accuracy"]]).plot(xlabel="Epoch", ylabel="Accuracy (%)")
      - replace: |2
              train(model, first_rows)
              points.append([n, *evaluate(model, first_rows), *evaluate(model, val_set)])
        with: |2
              points.append([n, *train(model, first_rows).iloc[-1].round(3)])
      - replace: |2
              candidates[hidden] = make_network(hidden)
              train(candidates[hidden], train_set)
        with: |2
              candidates[hidden] = network if hidden == 32 else make_network(hidden)
              if hidden != 32:
                  train(candidates[hidden], train_set)
