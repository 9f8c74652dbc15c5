defmodule Topics do
  @moduledoc "Each subscriber has a topic of its own, and a turn publishes once to each."
  @behaviour Stopwatch

  @impl true
  def start(agents) do
    {:ok, _registry} = Registry.start_link(keys: :duplicate, name: __MODULE__)
    topics = for index <- 1..agents, do: "topic.#{index}"
    pids = for topic <- topics, do: Tally.start!({__MODULE__, topic})

    lap = fn first, last ->
      for n <- first..last, do: Enum.each(topics, &Tally.publish(__MODULE__, &1, {:tick, %{n: n}}))
      Tally.collect(pids)
    end

    %{lap: lap, check: &Tally.check!/2, per_turn: agents}
  end
end
