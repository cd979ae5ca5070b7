# `autograder verify` makes each edit to the solution, and grades the result.
mistakes:
  - name: not-scaled
    why: Leaves the pixels from 0 to 16.
    edits: [{replace: "images / 16", with: "images"}]
    caught_by: images_are_prepared
    costs: [1]
  - name: half-held-out
    why: Holds out half of the images.
    edits: [{replace: "test_size=0.25", with: "test_size=0.5"}]
    caught_by: quarter_held_out
    costs: [1]
  - name: no-convolution
    why: Uses dense layers alone.
    edits: [{replace: "nn.Conv2d(1, 8, 3), nn.ReLU(), nn.Flatten()", with: "nn.Flatten(), nn.Linear(64, 288), nn.ReLU()"}]
    caught_by: network_is_convolutional
    costs: [2]
  - name: tiny-steps
    why: Sets a learning rate at which the network hardly changes.
    edits: [{replace: "lr=0.01", with: "lr=0.00001"}]
    caught_by: network_has_learnt
    costs: [2]
  - name: trained-on-everything
    why: Trains on the test images too.
    edits: [{replace: "TensorDataset(X_train, y_train)", with: "TensorDataset(X, y)"}]
    caught_by: no_leakage
    costs: [2]
  - name: tested-each-epoch
    why: Watches the test accuracy while it trains.
    edits:
      - replace: "for _ in range(6):\n"
        with: "for _ in range(6):\n    print((model(X_test).argmax(dim=1) == y_test).float().mean())\n"
    caught_by: test_once
    costs: [2]
  - name: least-likely-digit
    why: Takes the smallest output for the prediction.
    edits: [{replace: "argmax", with: "argmin"}]
    caught_by: predictions_are_the_networks
    costs: [3]
  - name: count-as-accuracy
    why: Reports how many images were read correctly.
    edits: [{replace: ".float().mean()", with: ".sum()"}]
    caught_by: accuracy_matches_predictions
    costs: [3]

alternatives:
  - name: split-by-permutation
    why: Splits with shuffled positions, and draws its own batches.
    edits:
      - replace: "X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.25, random_state=0)"
        with: |
          test, train = torch.randperm(len(X)).split([450, len(X) - 450])
          X_train, X_test, y_train, y_test = X[train], X[test], y[train], y[test]
      - replace: "DataLoader(TensorDataset(X_train, y_train), batch_size=64, shuffle=True)"
        with: "list(zip(X_train.split(50), y_train.split(50)))"
  - name: own-module
    why: Writes the network as a class with dropout, and predicts in batches.
    edits:
      - replace: "model = nn.Sequential(nn.Conv2d(1, 8, 3), nn.ReLU(), nn.Flatten(), nn.Linear(8 * 6 * 6, 10))"
        with: |
          class Net(nn.Module):
              def __init__(self):
                  super().__init__()
                  self.features = nn.Conv2d(1, 16, 3, padding=1)
                  self.drop, self.out = nn.Dropout(0.1), nn.Linear(16 * 4 * 4, 10)

              def forward(self, x):
                  return self.out(self.drop(torch.max_pool2d(self.features(x).relu(), 2).flatten(1)))

          model = Net()
      - replace: "model(X_test).argmax(dim=1)"
        with: "torch.cat([model(part).argmax(dim=1) for part in X_test.split(100)])"
  - name: validation-split
    why: Sets some training images aside, and watches those while it trains.
    edits:
      - replace: "loader = DataLoader(TensorDataset(X_train, y_train), batch_size=64, shuffle=True)"
        with: "loader = DataLoader(TensorDataset(X_train[200:], y_train[200:]), batch_size=32, shuffle=True)"
      - replace: "for _ in range(6):\n"
        with: "for _ in range(6):\n    print((model(X_train[:200]).argmax(dim=1) == y_train[:200]).float().mean())\n"
