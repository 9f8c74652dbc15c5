defmodule LargeEvents do
  @moduledoc "Each message holds a binary of 100 KB, which the BEAM shares and does not copy."
  @behaviour Stopwatch

  @impl true
  def start(_agents) do
    pid = Tally.start!(nil)
    text = String.duplicate("some text ", 10_000)

    lap = fn first, last ->
      Enum.each(first..last, &send(pid, {:page, %{n: &1, text: text}}))
      Tally.collect([pid])
    end

    %{lap: lap, check: &Tally.check!/2, per_turn: 1}
  end
end
