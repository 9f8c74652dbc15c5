defmodule LargeState do
  @moduledoc "A GenServer holds 10,000 records. Each call changes one, and is answered before the next is made."
  @behaviour Stopwatch
  use GenServer

  @records 10_000

  @impl Stopwatch
  def start(_agents) do
    {:ok, pid} = GenServer.start_link(__MODULE__, nil)
    lap = fn first, last -> for n <- first..last, do: {n, GenServer.call(pid, {:visit, %{n: n}})} end
    check = fn answers, _last -> for {n, visits} <- answers, do: ^visits = div(n - 1, @records) + 1 end
    %{lap: lap, check: check, per_turn: 1}
  end

  @impl GenServer
  def init(nil) do
    {:ok, Map.new(0..(@records - 1), &{&1, %{visits: 0, note: String.pad_trailing("record #{&1}", 78, ".")}})}
  end

  @impl GenServer
  def handle_call({:visit, %{n: n}}, _from, records) do
    key = rem(n, @records)
    %{^key => %{visits: visits} = record} = records
    {:reply, visits + 1, %{records | key => %{record | visits: visits + 1}}}
  end
end
